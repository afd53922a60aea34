// The playground as `npm run playground` builds it, in headless Chromium. Screenshots go to target/screenshots.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { PATIENCE, tab } from "./preview.js";

const SITE = process.env.SITE ?? "target/playground/site";
/** The site must work below the root, and with a server that knows no more types than these. */
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
/** WebGPU with no GPU. */
export const SOFTWARE_GPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

/** `served` gets the name of each file that is asked for. */
async function serve() {
  const served = [];
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, "http://localhost").pathname.slice(FOLDER.length) || "index.html";
    const bytes = await readFile(join(SITE, name)).catch(() => null);
    served.push(name);
    response.writeHead(bytes ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `http://127.0.0.1:${server.address().port}${FOLDER}`, served, close: () => server.close().closeAllConnections() };
}

function playgroundTab(page) {
  const own = tab(page);
  const editor = page.getByRole("textbox", { name: "The script" });
  return {
    ...own,
    editor,
    button: (name) => page.getByRole("button", { name, exact: true }),
    settled: () => page.locator('[data-part="view"][aria-busy="false"] .lamp[data-mood="good"]').waitFor(),
    /** The editor draws only the lines in view, so the text is taken as a user would take it. */
    async script() {
      // Chromium drops a page's eleventh download within a second.
      await sleep(120);
      const [download] = await Promise.all([page.waitForEvent("download"), own.part("download").click()]);
      return readFile(await download.path(), "utf8");
    },
    /** Pastes a text over the whole script. */
    async write(text) {
      await editor.focus();
      await page.keyboard.press("Control+a");
      await editor.evaluate((element, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
      }, text);
    },
    /** Drags files and folders from the disk onto the editor. */
    async drop(...files) {
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
    },
  };
}

/** The test fails if a page throws, or asks another site for anything. Each `visitor` has storage of their own. */
export async function playground(t, args) {
  assert.ok(existsSync(SITE), "build the site first: node editors/playground/build/site.js");
  const site = await serve();
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args });
  const faults = [];
  t.after(async () => {
    await browser.close();
    site.close();
    assert.deepEqual(faults, []);
  });
  const visitor = async (options = {}) => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, permissions, ...options });
    context.setDefaultTimeout(PATIENCE);
    context.on("weberror", (error) => faults.push(error.error()));
    context.on("request", (request) => request.url().includes(new URL(site.address).host) || faults.push(request.url()));
    const open = async (rest = "") => {
      const page = await context.newPage();
      await page.goto(new URL(rest, site.address).href);
      return playgroundTab(page);
    };
    return { context, open };
  };
  return { ...(await visitor()), visitor, site };
}
