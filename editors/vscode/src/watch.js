// Runs `rts watch --serve`. It knows nothing of VS Code.
import { spawn } from "node:child_process";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

/**
 * @param {string} program
 * @param {string} script An absolute path.
 * @param {(line: string) => void} log
 * @returns {{ address: Promise<string>, ended: Promise<string>, stop: () => void }} `ended` gives the reason, and
 * `address` fails with it if no page was served.
 */
export function watch(program, script, log) {
  const child = spawn(program, ["watch", "--serve", "--port", "0", script], {
    cwd: dirname(script),
    stdio: ["ignore", "ignore", "pipe"],
    windowsHide: true,
  });
  const lines = createInterface({ input: child.stderr }).on("line", log);
  /** @type {Promise<string>} */
  const ended = new Promise((resolve) => {
    child.on("error", (error) => resolve(`\`${program}\` did not start (${error.message}). Install rts, or give its place in the setting rts.path.`));
    child.on("close", (status, signal) => resolve(`\`rts watch\` ended with ${signal ?? `status ${status}`}. The output channel "rts" has its messages.`));
  });
  /** @type {Promise<string>} */
  const address = new Promise((resolve, reject) => {
    lines.on("line", (line) => {
      const found = /^preview at (http:\/\/127\.0\.0\.1:\d+\/)$/.exec(line);
      if (found) resolve(found[1]);
    });
    ended.then((reason) => reject(new Error(reason)));
  });
  return { address, ended, stop: () => void child.kill() };
}
