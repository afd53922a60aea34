// The preview page, in headless Chromium against the real program. Screenshots go to target/screenshots.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { RTS, run } from "./support.js";

export const PATIENCE = Number(process.env.PATIENCE ?? 30_000);

/** Waits until an assertion holds. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(10)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** One tab. */
export function tab(page) {
  const part = (name) => page.locator(`[data-part="${name}"]`);
  const row = (name) => part("params").locator(".row", { has: page.getByText(name, { exact: true }) });
  return {
    page,
    part,
    row,
    control: (name) => page.getByLabel(name, { exact: true }),
    box: (name) => page.getByLabel(`${name}, exactly`),
    shows: (name, text) => part(name).filter({ hasText: text }).waitFor(),
    shoot: (name) => page.screenshot({ path: `target/screenshots/${name}.png` }),
    changed: () => page.locator(".row.changed > :first-child").allTextContents(),
    /** Waits until the page has the finished picture for all that has been done on it. */
    settled: () => page.locator('body[aria-busy="false"] .lamp[data-mood="good"]').waitFor(),
    async type(box, text) {
      await box.fill(text);
      await box.press("Enter");
    },
    async copy(what) {
      await page.bringToFront();
      await page.evaluate(() => navigator.clipboard.writeText("nothing yet"));
      await part(`copy-${what}`).click();
      return eventually(async () => {
        const text = await page.evaluate(() => navigator.clipboard.readText());
        assert.notEqual(text, "nothing yet");
        return text;
      });
    },
    async saved() {
      const [download] = await Promise.all([page.waitForEvent("download"), part("save").click()]);
      return { name: download.suggestedFilename(), png: readFileSync(await download.path()) };
    },
    async drag(right, down) {
      const { x, y, width, height } = await part("picture").boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 4 });
      await page.mouse.up();
    },
  };
}

/** Watches a scene, and opens its page. The test fails if the page throws, or asks another site for anything. */
export async function preview(t, scene) {
  const cwd = mkdtempSync(join(tmpdir(), "rts-"));
  const save = (text) => writeFileSync(join(cwd, "scene.rts"), text);
  const faults = [];
  let child;
  let address;
  const start = async () => {
    child = spawn(RTS, ["watch", "scene.rts", "--serve", "--port", address?.port ?? "0"], { cwd });
    let said = "";
    child.stderr.on("data", (more) => (said += more));
    await eventually(() => assert.match(said, /wrote|mistake/));
    address = new URL(said.match(/http:\S+/)[0]);
  };
  const stop = async () => {
    const ended = once(child, "exit", { signal: AbortSignal.timeout(PATIENCE) });
    child.kill();
    await ended;
  };
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  t.after(async () => {
    child?.kill("SIGKILL");
    await browser.close();
    rmSync(cwd, { recursive: true, maxRetries: 5 });
    assert.deepEqual(faults, []);
  });
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1200, height: 800 }, permissions, hasTouch: true });
  const open = async () => {
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => faults.push(error));
    page.on("request", (request) => request.url().includes(address.href) || faults.push(request.url()));
    await page.goto(address.href);
    return tab(page);
  };
  save(scene);
  await start();
  const read = (name) => readFileSync(join(cwd, name));
  /** The PNG that `rts render` gives for a script. */
  const render = (script, flags = []) => {
    writeFileSync(join(cwd, "other.rts"), script);
    run(RTS, ["render", "other.rts", "-o", "other.png", ...flags], { cwd });
    return read("other.png");
  };
  /** The PNG that a command gives in a shell. */
  const renderBy = (command) => {
    run("sh", ["-c", `${command} -o other.png`], { cwd, env: { PATH: `${dirname(RTS)}:${process.env.PATH}` } });
    return read("other.png");
  };
  return { ...(await open()), context, open, save, start, stop, read, render, renderBy };
}

/** Asserts that a tab's picture has the bytes of a PNG. */
export async function assertPicture(tab, png, message = "the pictures differ") {
  await tab.settled();
  assert.ok((await tab.saved()).png.equals(png), message);
}
