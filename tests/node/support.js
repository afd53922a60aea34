import { spawnSync } from "node:child_process";
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const RTS = resolve(process.env.RTS ?? "target/release/rts");

export const EXAMPLES = ["examples", "benches/scenes"].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".rts")).map((name) => resolve(folder, name)),
);

/** A folder that goes when the test ends. */
export function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "rts-"));
  t.after(() => rmSync(path, { recursive: true }));
  return path;
}

/** Runs a program, which must succeed, and gives its standard output. */
export function run(program, args, options = {}) {
  const { status, error, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", ...options });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout;
}

/** Every highlighter is given this. */
export const SAMPLE = `param 크기 = 1.5e3 in 0..2.
let light = mix(red, #F80, .5) // if "x"
/* let
sphere {} */ import "a//b\\" as parts
sphere { radius: v.time, color: own(true) }.rotate_y(40deg)
let θ1 = record { größe: Δtime, far: [2.e3, 1e1_0] }
`;

/** Texts of the sample, in order, and what they are. */
const ROLES = [
  ["param", "keyword"],
  ["1.5e3", "number"],
  ["in", "keyword"],
  ["0", "number"],
  ["2.", "number"],
  ["let", "keyword"],
  ["light", "name"],
  ["mix", "builtin"],
  ["red", "constant"],
  ["#F80", "color"],
  [".5", "number"],
  ['if "x"', "comment"],
  ["sphere {} */", "comment"],
  ["import", "keyword"],
  ["a//b\\", "string"],
  ["as", "keyword"],
  ["sphere", "kind"],
  ["radius", "field"],
  ["time", "member"],
  ["own", "call"],
  ["true", "boolean"],
  ["rotate_y", "builtin"],
  ["40", "number"],
  ["θ1", "name"],
  ["größe", "field"],
  ["Δtime", "name"],
  ["2.e3", "number"],
  ["1e1_0", "number"],
];

/** `styleAt(row, column)` gives a highlighter's name for a character, and `styles` the name that each role should get. */
export function assertHighlights(styleAt, styles) {
  let from = 0;
  for (const [text, role] of ROLES) {
    const start = SAMPLE.indexOf(text, from);
    from = start + text.length;
    for (const at of [start, from - 1]) {
      const lines = SAMPLE.slice(0, at).split("\n");
      assert.match(styleAt(lines.length - 1, lines.at(-1).length), new RegExp(`^(${styles[role]})$`), `${text} is a ${role}`);
    }
  }
}
