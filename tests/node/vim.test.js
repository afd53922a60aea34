// The Vim files, in a real Vim.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { SAMPLE, assertHighlights, folder, run } from "./support.js";

/** Opens a script and runs a command, which writes the file `out`. */
function vim(t, text, command) {
  const cwd = folder(t);
  writeFileSync(join(cwd, "scene.rts"), text);
  const setUp = ["set encoding=utf-8", "let &runtimepath .= ',' . $RTS_VIM", "filetype plugin indent on", "syntax on"];
  const commands = [...setUp, "edit scene.rts", command, "qall!"].flatMap((line) => ["-c", line]);
  run("vim", ["-N", "-u", "NONE", "-i", "NONE", "-es", ...commands], { cwd, env: { ...process.env, RTS_VIM: resolve("editors/vim") } });
  return readFileSync(join(cwd, "out"), "utf8");
}

test("Vim tells the words apart", (t) => {
  const groups = "map(range(strchars(l)), {c -> synIDattr(synID(r + 1, byteidx(l, c) + 1, 1), 'name')})";
  const rows = JSON.parse(vim(t, SAMPLE, `call writefile([json_encode(map(getline(1, '$'), {r, l -> ${groups}}))], 'out')`));
  assertHighlights((row, column) => rows[row][column], {
    keyword: "rtsKeyword",
    number: "rtsNumber",
    name: "",
    builtin: "rtsFunction",
    constant: "rtsConstant",
    color: "rtsColor",
    comment: "rtsComment",
    string: "rtsString",
    kind: "rtsKind",
    field: "rtsField",
    member: "",
    call: "rtsCall",
    boolean: "rtsBoolean",
  });
});

test("Vim indents as the formatter does", (t) => {
  const text = `fn part(size) { // {
    if size > 1 {
        box { size: size }
            .scale(2)
    } else {
        let sum = f(
            "(",
        )
            + 1
    }
}
part(2)
`;
  assert.equal(vim(t, text.replace(/^ +/gm, ""), "execute 'normal gg=G' | write out"), text);
});
