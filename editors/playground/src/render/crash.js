// The report for a worker that has stopped with an error, and so has made none itself.

/** @import { PlacedReport } from "../types.js" */

/** @param {Error} error @returns {[message: string, help: string]} */
function explain({ name, message }) {
  if (/call stack|too much recursion/i.test(message)) {
    return ["the script nests more deeply than a browser's stack allows", "write it with a loop, or use the `rts` command"];
  }
  // Rust traps without a panic when it can have no more memory.
  if (/unreachable|out of memory|capacity overflow|allocat/i.test(message)) {
    return ["the scene needs more memory than a browser gives", "make it smaller, or use the `rts` command"];
  }
  if (name === "CompileError") return ["this browser cannot run rts", "use one that has WebAssembly with SIMD"];
  if (name === "TypeError" || /\.bin|worker\.js/.test(message)) {
    return [`rts cannot be loaded: ${message}`, "check the connection, and reload the page; the script is kept"];
  }
  return [`rts has failed: ${message}`, "this is a bug in rts; please report it, with the script"];
}

/** @param {Error} error @returns {PlacedReport} */
export function reportOf(error) {
  const [message, help] = explain(error);
  return { isError: true, message, help, excerpts: [], trace: [], range: null, fix: null };
}
