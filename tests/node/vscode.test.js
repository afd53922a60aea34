// The extension's parts: its grammar through VS Code's own tokenizer, its snippets, its preview process and its package.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { watch } from "../../editors/vscode/src/watch.js";
import { RTS, SAMPLE, assertHighlights, folder, run } from "./support.js";

const json = (name) => JSON.parse(readFileSync(`editors/vscode/${name}`, "utf8"));

test("the TextMate grammar tells the words apart", async () => {
  await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
  const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => json("rts.tmLanguage.json") });
  const grammar = await registry.loadGrammar("source.rts");
  let state = textmate.INITIAL;
  const rows = SAMPLE.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens;
  });
  assertHighlights((row, column) => rows[row].find((token) => column < token.endIndex).scopes.at(-1), {
    keyword: "keyword.control.rts|storage.type.rts",
    number: "constant.numeric.rts",
    name: "variable.other.rts",
    builtin: "support.function.rts",
    constant: "support.constant.rts",
    color: "constant.other.color.rts",
    comment: "comment.*",
    string: "string.*",
    kind: "support.type.rts",
    field: "variable.other.property.rts",
    member: "variable.other.property.rts",
    call: "entity.name.function.rts",
    boolean: "constant.language.rts",
  });
});

test("every snippet is a script as it stands", (t) => {
  const cwd = folder(t);
  for (const { prefix, body } of Object.values(json("snippets.json"))) {
    const filled = [body].flat().join("\n").replace(/\$\{\d:((?:\\\}|[^}])*)\}|\$\d/g, "$1").replaceAll("\\}", "}");
    writeFileSync(join(cwd, `${prefix}.rts`), `${filled}\nsphere {}`);
  }
  run(RTS, ["check", "."], { cwd });
});

test("a snippet that is named for a kind inserts that kind", () => {
  const kinds = readFileSync("editors/vscode/rts.tmLanguage.json", "utf8").match(/\(\?#kinds\)\((.*?)\)/)[1].split("|");
  for (const { prefix, body } of Object.values(json("snippets.json"))) {
    if (kinds.includes(prefix)) assert.ok([body].flat()[0].startsWith(`${prefix} {`), prefix);
  }
});

test("the preview is served for a script of any name, and stops", async (t) => {
  const script = join(folder(t), "-a b; $c 'd'.rts");
  writeFileSync(script, "image { width: 8, height: 8 }\nsphere {}");
  const { address, ended, stop } = watch(RTS, script, () => {});
  try {
    assert.match(await (await fetch(await address)).text(), /feed\.js/);
  } finally {
    stop();
  }
  assert.match(await ended, /ended/);
});

test("a missing program is explained", async (t) => {
  const cwd = folder(t);
  await assert.rejects(watch(join(cwd, "rts"), join(cwd, "scene.rts"), () => {}).address, /did not start.*rts\.path/);
});

test("the package holds every file that its manifest names", () => {
  run("npm", ["run", "package", "-w", "editors/vscode"]);
  const packed = run("unzip", ["-Z1", "editors/vscode/rts.vsix"]).split("\n");
  const named = JSON.stringify(json("package.json")).match(/(?<="\.\/)[^"]+/g);
  assert.equal(named.length, 4);
  for (const path of [...named, "dist/LICENSE.txt"]) assert.ok(packed.includes(`extension/${path}`), path);
  assert.ok(!packed.some((path) => path.includes("node_modules")));
});
