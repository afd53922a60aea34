// Compiles the engine to WebAssembly, with the JavaScript that calls it.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

const TARGET = "wasm32-unknown-unknown";

/** @param {string[]} args */
function cargo(args) {
  const { status, error } = spawnSync("cargo", args, { stdio: "inherit" });
  if (status !== 0) throw error ?? new Error(`cargo ${args[0]} failed`);
}

function hasTarget() {
  const { stdout } = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
  return existsSync(stdout?.trim() ?? "");
}

/** The crates that are compiled into the engine, each with its folder. @returns {{ name: string, folder: string }[]} */
export function crates() {
  const read = (/** @type {string[]} */ args) => execFileSync("cargo", [...args, "--locked"], { encoding: "utf8", maxBuffer: Infinity });
  const tree = read(["tree", "--package", "rts-playground", "--target", TARGET, "--edges", "normal,no-proc-macro", "--prefix", "none"]);
  const used = new Set(tree.match(/^\S+ v\S+/gm));
  /** @type {{ name: string, version: string, manifest_path: string }[]} */
  const all = JSON.parse(read(["metadata", "--format-version", "1", "--filter-platform", TARGET])).packages;
  return all.filter(({ name, version }) => used.has(`${name} v${version}`)).map(({ name, manifest_path }) => ({ name, folder: dirname(manifest_path) }));
}

/** Gives the folder that has `engine.js`, `engine_bg.wasm` and `lean.wasm`. @param {string} work */
export function buildEngine(work) {
  if (!hasTarget() && spawnSync("rustup", ["target", "add", TARGET], { stdio: "inherit" }).status !== 0) {
    throw new Error(`the playground needs Rust with its target ${TARGET}`);
  }
  const common = ["--locked", "--target-dir", work];
  const bindings = join(work, "bindings");
  cargo(["build", ...common, "--package", "rts-playground", "--target", TARGET, "--profile", "web"]);
  cargo(["run", ...common, "--package", "rts-bindgen", "--profile", "tool", "--", join(work, TARGET, "web/engine.wasm"), bindings]);
  return bindings;
}
