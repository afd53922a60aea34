// Compiles the engine to WebAssembly, with the JavaScript that calls it.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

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

/** Gives the folder that has `engine.js` and `engine_bg.wasm`. @param {string} work */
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
