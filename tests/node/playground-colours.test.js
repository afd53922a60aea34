// The playground's highlighter, which needs no browser.
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { SAMPLE, assertHighlights, folder } from "./support.js";

test("the playground tells the words apart", async (t) => {
  // It imports JSON as only a bundler allows.
  const outfile = join(folder(t), "language.mjs");
  await build({ entryPoints: ["editors/playground/src/editor/language.js"], bundle: true, format: "esm", outfile });
  const [language] = (await import(pathToFileURL(outfile).href)).rts;
  const tree = language.parser.parse(SAMPLE);
  const offset = (row, column) => SAMPLE.split("\n").slice(0, row).reduce((sum, line) => sum + line.length + 1, column);
  assertHighlights((row, column) => tree.resolve(offset(row, column), 1).name, {
    keyword: "keyword",
    number: "number",
    name: "Document",
    builtin: "labelName",
    constant: "number",
    color: "number",
    comment: "comment",
    string: "string",
    kind: "typeName",
    field: "propertyName",
    member: "propertyName",
    call: "Document",
    boolean: "number",
  });
});
