// How many pictures a second the preview page draws in headless Chromium while the camera or a slider is dragged.
// Run `node benches/dragging.js [SCENE…]`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const SECONDS = 3;
const scenes = process.argv.length > 2 ? process.argv.slice(2) : ["examples/starter.rts"];

/**
 * Runs in the page. It moves at each frame of the screen, as a hand would.
 * @param {[string, number]} wish What to drag, and for how long.
 */
async function drag([what, seconds]) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  const slider = /** @type {HTMLInputElement} */ (document.querySelector('[data-part="params"] [type="range"]'));
  /** @type {number[]} */
  const widths = [];
  const observer = new MutationObserver(() => widths.push(canvas.width));
  observer.observe(canvas, { attributeFilter: ["width"] });
  for (let step = 0, end = performance.now() + seconds * 1000; performance.now() < end; step++) {
    if (what === "camera") {
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
    } else {
      slider.valueAsNumber = Number(slider.min) + (Number(slider.max) - Number(slider.min)) * ((step % 20) / 20);
      slider.dispatchEvent(new Event("input"));
    }
    await new Promise(requestAnimationFrame);
  }
  observer.disconnect();
  return `${what} ${(widths.length / seconds).toFixed(0)} a second, ${widths.sort((a, b) => a - b)[widths.length >> 1]} pixels wide`;
}

const folder = mkdtempSync(join(tmpdir(), "rts-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
for (const scene of scenes) {
  const child = spawn(process.env.RTS ?? "target/release/rts", [
    "watch",
    scene,
    "--serve",
    "--port",
    "0",
    "-o",
    join(folder, "out.ppm"),
  ]);
  const [line] = await once(createInterface({ input: child.stderr }), "line");
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  await page.goto(line.split(" ").at(-1));
  await page.locator("canvas").waitFor();
  const hasSlider = (await page.locator('[data-part="params"] [type="range"]').count()) > 0;
  const results = [];
  for (const what of hasSlider ? ["camera", "slider"] : ["camera"]) {
    results.push(await page.evaluate(drag, /** @type {[string, number]} */ ([what, SECONDS])));
  }
  console.log(`${scene}: ${results.join("; ")}`);
  await page.close();
  child.kill();
  await once(child, "exit");
}
await browser.close();
rmSync(folder, { recursive: true });
