// The playground in headless Chromium: what it downloads, how soon it shows a picture and a keystroke, and how its workers
// compare with the command. Build both first, and run `node benches/playground.js [EXAMPLE…]`.
import { context } from "esbuild";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

const SITE = process.env.SITE ?? "target/playground/site";
const RTS = process.env.RTS ?? "target/release/rts";
const EXAMPLES = ["starter", "cornell", "sunroom", "studio", "chess", "forest", "flange", "terrain", "patterns"];
/** The most that a path-traced example takes here. */
const SAMPLES = 16;
const SIDE = 480;
const VIEW = '[data-part="view"]';

const server = await context({});
const address = `http://127.0.0.1:${(await server.serve({ servedir: SITE, host: "127.0.0.1", port: 0 })).port}/`;
const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** @param {Page} page */
const settled = (page) => page.locator(`${VIEW}[aria-busy="false"] .lamp[data-mood="good"]`).waitFor({ timeout: 0 });

/** @param {number[]} times */
function summary(times) {
  times.sort((a, b) => a - b);
  return `median ${times[times.length >> 1].toFixed(0)} ms, worst ${Math.max(...times).toFixed(0)} ms`;
}

/** Runs in the page. Gives the time of the first frame that shows a picture of all that has been typed. @param {string} view */
function nextPicture(view) {
  return new Promise((give) => {
    const observer = new MutationObserver((changes) => {
      if (!changes.some(({ target }) => target instanceof Element && target.matches(`${view}[aria-busy="false"]`))) return;
      observer.disconnect();
      requestAnimationFrame(() => give(performance.now()));
    });
    observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
}

/** Each visit has a new browser, with nothing in its caches. */
async function firstVisits() {
  const times = [];
  const files = new Set();
  for (let visit = 0; visit < 5; visit++) {
    const browser = await launch();
    const page = await browser.newPage();
    // The browser's own start is not the page's.
    await sleep(1500);
    page.on("request", (request) => files.add(request.url().replace(address, "") || "index.html"));
    await page.addInitScript(`window.first = (${nextPicture})(${JSON.stringify(VIEW)})`);
    await page.goto(address);
    times.push(Number(await page.evaluate("window.first")));
    await browser.close();
  }
  const sizes = [...files].map((name) => readFileSync(join(SITE, name)));
  const sum = (/** @type {Buffer[]} */ all) => (all.reduce((total, { length }) => total + length, 0) / 1e6).toFixed(2);
  console.log(`before the first picture: ${sum(sizes.map((bytes) => gzipSync(bytes)))} MB with gzip, ${sum(sizes)} MB as stored`);
  console.log(`the first picture: ${summary(times)}`);
}

/** Types over a digit of the starter's camera, with a pause before each. @param {Page} page @param {number | null} pause */
async function keystrokes(page, pause) {
  await page.goto(address);
  await settled(page);
  await page.locator(".cm-line", { hasText: "camera {" }).getByText("3", { exact: true }).first().dblclick();
  await page.evaluate(`addEventListener("keydown", (event) => {
    const { timeStamp } = event;
    window.delay = (${nextPicture})(${JSON.stringify(VIEW)}).then((shown) => shown - timeStamp);
  }, true)`);
  const times = [];
  for (let stroke = 0; stroke < 21; stroke++) {
    await (pause === null ? settled(page) : sleep(pause));
    await page.keyboard.press(String(1 + (stroke % 2)));
    times.push(Number(await page.evaluate("window.delay")));
    await page.keyboard.press("Shift+ArrowLeft");
  }
  console.log(`a keystroke, ${pause === null ? "at rest" : `${pause} ms after the last picture`}: ${summary(times)}`);
  await page.close();
}

/** The time of the page is from the edit to the finished picture, and that of the command is its whole process.
 * @param {Page} page @param {string} name @param {string} folder */
async function against(page, name, folder) {
  const status = async () => {
    await settled(page);
    return (await page.locator('[data-part="status"]').textContent()) ?? "";
  };
  const seconds = async () => Number((await status()).match(/in (\S+) s/)?.[1]);
  await page.goto("about:blank");
  await page.goto(`${address}?device=workers&side=${SIDE}&samples=${SAMPLES}#example=${name}`);
  const first = await seconds();
  await page.getByRole("textbox", { name: "The script" }).press("Enter");
  const again = await seconds();
  const script = `examples/${name}.rts`;
  const isCapped = /^render .*("path"|samples:)/m.test(readFileSync(script, "utf8"));
  const size = (await status()).split(" ")[0];
  const flags = ["-q", "-o", join(folder, "out.png"), "--size", size, ...(isCapped ? ["--samples", `${SAMPLES}`] : [])];
  const runs = [0, 1].map(() => {
    const start = performance.now();
    execFileSync(RTS, ["render", script, ...flags]);
    return (performance.now() - start) / 1000;
  });
  const native = Math.min(...runs);
  const shown = (/** @type {number} */ time) => `${time} s (${(time / native).toFixed(1)} times)`;
  console.log(`${name}: the command ${native.toFixed(2)} s; the workers ${shown(again)}, and on loading ${shown(first)}`);
}

const named = process.argv.slice(2);
if (named.length === 0) await firstVisits();
const browser = await launch();
for (const pause of named.length === 0 ? [null, 150] : []) await keystrokes(await browser.newPage(), pause);
const page = await browser.newPage();
const folder = mkdtempSync(join(tmpdir(), "rts-"));
for (const name of named.length === 0 ? EXAMPLES : named) await against(page, name, folder);
rmSync(folder, { recursive: true });
await browser.close();
await server.dispose();
