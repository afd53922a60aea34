// The tree-sitter grammar, generated and compiled in a copy of its folder. It needs the `tree-sitter` program.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { EXAMPLES, SAMPLE, assertHighlights, folder, run } from "./support.js";

test("the tree-sitter grammar", async (t) => {
  const cwd = folder(t);
  const treeSitter = (...args) => run("tree-sitter", args, { cwd, env: { ...process.env, TREE_SITTER_LIBDIR: cwd, NO_COLOR: "1" } });
  cpSync("editors/tree-sitter", cwd, { recursive: true });
  writeFileSync(join(cwd, "sample.rts"), SAMPLE);
  treeSitter("generate");

  await t.test("gives the trees of its corpus", () => assert.match(treeSitter("test"), /failed parses: 0/));

  await t.test("parses every example, and refuses a broken file", () => {
    assert.match(treeSitter("parse", "--quiet", "--stat", ...EXAMPLES), new RegExp(`successful parses: ${EXAMPLES.length};`));
    writeFileSync(join(cwd, "broken.rts"), "sphere { radius: }");
    assert.throws(() => treeSitter("parse", "--quiet", "broken.rts"), /ERROR|MISSING/);
  });

  const styles = {
    keyword: "keyword",
    number: "number",
    name: "variable",
    builtin: "function.builtin",
    constant: "constant.builtin",
    color: "constant",
    comment: "comment",
    string: "string",
    kind: "type.builtin",
    field: "property",
    member: "property",
    call: "function",
    boolean: "boolean",
  };
  /** The capture of the last pattern that covers a character. */
  const highlighter = (queries) => {
    const lines = treeSitter("query", "--captures", resolve(queries), "sample.rts");
    const captures = [...lines.matchAll(/pattern: +(\d+), capture: \d+ - (\S+), start: \((\d+), (\d+)\), end: \((\d+), (\d+)\)/g)];
    return (row, column) => {
      const at = row * 1000 + Buffer.byteLength(SAMPLE.split("\n")[row].slice(0, column));
      const covering = captures.filter((found) => found[3] * 1000 + +found[4] <= at && at < found[5] * 1000 + +found[6]);
      return covering.sort((a, b) => a[1] - b[1]).at(-1)[2];
    };
  };

  await t.test("tells the words apart", () => assertHighlights(highlighter("editors/tree-sitter/queries/highlights.scm"), styles));

  await t.test("does so under Helix's names", () => {
    const member = "variable.other.member";
    const renamed = { number: "constant.numeric", boolean: "constant.builtin.boolean", field: member, member };
    assertHighlights(highlighter("editors/helix/queries/rts/highlights.scm"), { ...styles, ...renamed });
    assert.match(treeSitter("query", resolve("editors/helix/queries/rts/indents.scm"), "sample.rts"), /outdent/);
  });
});
