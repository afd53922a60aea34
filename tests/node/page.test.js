// The preview page, in headless Chromium against the real program. Screenshots go to target/screenshots.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { RTS } from "./support.js";

const SCENE = `param size = 1 in 0.5..1.5
param moon = true
sphere { center: [0, 1, 0], radius: size, color: #e04830 } // <b>bold</b>
if moon { sphere { center: [1.7, 0.5, 0.6], radius: 0.5, color: #f0b840 } }
plane { color: #d8d4cc }
background { color: #b8d0f0 }
camera { position: [0, 2, 7], look_at: [0, 1, 0] }
`;

/** Watches a scene, and opens a browser. */
async function watch(t, scene) {
  const cwd = mkdtempSync(join(tmpdir(), "rts-"));
  const save = (text) => writeFileSync(join(cwd, "scene.rts"), text);
  const start = async (port) => {
    const child = spawn(RTS, ["watch", "scene.rts", "--serve", "--port", port], { cwd });
    t.after(() => child.kill());
    let said = "";
    child.stderr.on("data", (more) => (said += more));
    while (!said.includes("wrote")) await once(child.stderr, "data");
    return [child, new URL(said.match(/http:\S+/)[0])];
  };
  save(scene);
  const [child, address] = await start("0");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  t.after(() => browser.close().then(() => rmSync(cwd, { recursive: true })));
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => request.url().startsWith(address.href) || faults.push(request.url()));
  const shows = (id, text) => page.locator(id, { hasText: text }).waitFor();
  const shoot = (name) => page.screenshot({ path: `target/screenshots/${name}.png` });
  return { cwd, save, start, child, address, page, faults, shows, shoot };
}

test("the page follows the scene", async (t) => {
  const { cwd, save, start, child, address, page, faults, shows, shoot } = await watch(t, SCENE);
  const written = readFileSync(join(cwd, "scene.ppm"));

  await page.goto(address.href);
  await page.click("#picture");
  await shows("#place", "scene.rts:3, at");
  await shows("#source", "<b>bold</b>");
  await shoot("light");

  await page.fill("[name=size]", "0.5");
  await page.uncheck("[name=moon]");
  while (!(await page.textContent("#place")).match(/ 0\.49\d?\]/)) await page.click("#picture");
  await page.mouse.down();
  await page.mouse.move(300, 400, { steps: 4 });
  await page.mouse.up();
  await page.mouse.wheel(0, 200);
  await page.locator("#camera", { hasNotText: "[0, 2, 7]" }).waitFor();
  await page.locator("#lamp.good").waitFor();
  assert.deepEqual(readFileSync(join(cwd, "scene.ppm")), written);
  await page.click("#reset");
  await shows("#camera", "position: [0, 2, 7]");
  await page.locator("#changed").waitFor({ state: "hidden" });
  assert.equal(await page.inputValue("[name=size]"), "1");

  await page.emulateMedia({ colorScheme: "dark" });
  save(SCENE.replace("radius: size", "raduis: size"));
  await shows("#reports", "did you mean `radius`?");
  assert.equal(await page.locator("b").count(), 0);
  assert.ok(await page.isVisible("#picture"));
  await shoot("dark");

  child.kill();
  await shows("#status", "not connected");
  save(SCENE);
  await start(address.port);
  await shows("#status", "wrote");
  assert.deepEqual(faults, []);
});

test("the timeline scrubs and plays a film", async (t) => {
  const film = (frames) => `animation { frames: ${frames}, fps: 10 }
image { width: 160, height: 120 }
background { color: progress }
`;
  const { cwd, save, address, page, faults, shows, shoot } = await watch(t, film(8));
  const written = readFileSync(join(cwd, "scene.ppm"));

  await page.goto(address.href);
  await shows("#clock", "0 of 8");
  await page.fill("#frame", "6");
  await shows("#clock", "6 of 8, 0.60 s");
  await page.click("#picture");
  await shows("#color", "[0.75, 0.75, 0.75]");
  await shoot("film");

  await page.click("#play");
  await shows("#clock", /^[1-5] of/);
  await shows("#play", "Pause");
  await page.fill("#frame", "7");
  await shows("#play", "Play");
  await shows("#clock", "7 of 8");
  assert.deepEqual(readFileSync(join(cwd, "scene.ppm")), written);

  save(film(3));
  await shows("#clock", "2 of 3");
  save(SCENE);
  await page.locator("#timeline").waitFor({ state: "hidden" });
  assert.deepEqual(faults, []);
});
