// The playground, as a visitor uses it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateSync } from "node:zlib";
import axe from "axe-core";
import { SOFTWARE_GPU, playground } from "./playground.js";
import { PATIENCE, eventually } from "./preview.js";
import { RTS, folder, run } from "./support.js";

const SMALL = "image { width: 64, height: 48 }\n";
const BALL = `${SMALL}sphere { color: red }\n`;
const TRIANGLE = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n";
const linkTo = (script, name = "gift") => `#${new URLSearchParams({ name, script: deflateSync(script).toString("base64url") })}`;

/** Asserts that the picture is what the command makes of a script in a folder, to within rounding. */
async function assertPicture(tab, script, cwd, flags = []) {
  await tab.settled();
  writeFileSync(join(cwd, "expected.rts"), script);
  run(RTS, ["render", "expected.rts", "-o", "expected.png", ...flags], { cwd });
  const pngs = [readFileSync(join(cwd, "expected.png")), (await tab.saved()).png];
  const [expected, actual] = pngs.map((input) => run("pngtopnm", [], { input, encoding: "buffer", maxBuffer: Infinity }));
  assert.equal(actual.length, expected.length, "the sizes differ");
  const wrong = expected.filter((byte, index) => Math.abs(byte - actual[index]) > 2).length;
  assert.ok(wrong < expected.length / 500, `${wrong} of ${expected.length} bytes differ`);
}

async function assertAccessible({ page }) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`), []);
}

test("the picture follows the typing, and a mistake is mended by its fix", async (t) => {
  const { open, site } = await playground(t);
  const tab = await open();
  const { keyboard } = tab.page;
  await tab.settled();
  await tab.write(`${SMALL}// 크기 🙂\n`);
  await keyboard.type("sphere { color: red, raduis: 0.5 ");
  await tab.shows("errors", "has no field raduis");
  await tab.page.locator(".cm-lintRange-error", { hasText: /^raduis$/ }).hover();
  await tab.page.locator(".cm-tooltip", { hasText: "did you mean radius" }).waitFor();
  await tab.shoot("playground-mistake");
  await tab.part("errors").getByRole("button", { name: "Replace raduis with radius" }).click();
  const mended = `${SMALL}// 크기 🙂\nsphere { color: red, radius: 0.5 }`;
  await assertPicture(tab, mended, folder(t));
  assert.equal(await tab.script(), mended);

  await tab.write(`${SMALL}sphere { colr: red }`);
  await tab.page.locator(".cm-lintRange-error", { hasText: "colr" }).waitFor();
  await keyboard.press("Control+.");
  await tab.settled();
  assert.equal(await tab.script(), `${SMALL}sphere { color: red }`);
  assert.deepEqual(site.served.filter((name) => /whole|font/.test(name)), []);
});

test("completion, hover, swatches and formatting", async (t) => {
  const tab = await (await playground(t)).open(linkTo(`${SMALL}let é = 6*7\n`));
  const { page } = tab;
  await tab.settled();
  await page.locator(".cm-line", { hasText: "let é" }).hover({ position: { x: 42, y: 8 } });
  await page.locator(".cm-tooltip", { hasText: "Value: 42" }).waitFor();
  await tab.editor.focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("sphe");
  await page.getByRole("option", { name: /^sphere/, selected: true }).waitFor();
  await page.locator(".cm-completionInfo").waitFor();
  await tab.shoot("playground-completion");
  await eventually(async () => {
    await page.keyboard.press("Tab");
    assert.match(await tab.editor.textContent(), /sphere \{/);
  });
  await page.keyboard.type("radius: é, color: rgb(255, 0, 0");
  await page.locator('.picker').waitFor();
  assert.equal(await page.locator(".picker").inputValue(), "#ff0000");
  await page.locator(".picker").fill("#0080ff");
  await page.getByText("128", { exact: true }).waitFor();
  await tab.button("Format").click();
  await eventually(async () => assert.equal(await tab.script(), `${SMALL}let é = 6 * 7\nsphere { radius: é, color: rgb(0, 128, 255) }\n`));
});

test("a slider and an orbit edit the script and can be undone, and a click goes to the line", async (t) => {
  const script = `${SMALL}param size = 1 in 0..2 // stays\nparam label = "a"\ncamera { position: [0, 0, 6], look_at: [0, 0, 0] }\nsphere { radius: size }\n`;
  const tab = await (await playground(t)).open(linkTo(script));
  const { keyboard } = tab.page;
  await tab.settled();
  await tab.control("size").focus();
  for (let step = 0; step < 5; step++) await keyboard.press("ArrowRight");
  const slid = script.replace("= 1 in", "= 1.05 in");
  await assertPicture(tab, slid, folder(t));
  assert.equal(await tab.script(), slid);

  await tab.drag(80, 0);
  await tab.settled();
  const orbited = await tab.script();
  const [x, y, z] = JSON.parse(orbited.match(/position: (\[.*?\])/)[1]);
  assert.ok(Math.hypot(x + 6 * Math.sin(0.5), y, z - 6 * Math.cos(0.5)) < 1e-3, orbited);
  await assertPicture(tab, orbited, folder(t));

  await tab.part("picture").click();
  await tab.page.locator(".cm-activeLine", { hasText: "sphere { radius: size }" }).waitFor();
  await keyboard.press("Control+z");
  assert.equal(await tab.script(), slid);
  await tab.button("Undo").click();
  assert.equal(await tab.script(), script);
  await tab.settled();
  assert.equal(await tab.control("size").inputValue(), "1");

  await tab.type(tab.control("label"), "b c");
  await tab.part("method").selectOption("normals");
  await eventually(async () => assert.equal(await tab.script(), `${script.replace('"a"', '"b c"')}render { method: "normals" }\n`));
});

test("a choice of method outlasts a param that is set while it waits for a slow script", async (t) => {
  const script = `${SMALL}param turns = 1\nparam label = "a"\nfor i in 0..turns { let x = i * i }\nsphere {}\n`;
  const tab = await (await playground(t)).open(linkTo(script));
  await tab.settled();
  await tab.type(tab.box("turns"), "50000000");
  await tab.page.locator(".cm-line", { hasText: "50000000" }).waitFor();
  await tab.part("method").selectOption("normals");
  await tab.type(tab.control("label"), "b");
  await tab.settled();
  assert.equal(await tab.script(), `${script.replace("= 1", "= 50000000").replace('"a"', '"b"')}render { method: "normals" }\n`);
});

test("completion leaves Enter alone after a whole word, and replaces the rest of a word", async (t) => {
  const tab = await (await playground(t)).open(linkTo(""));
  const { keyboard } = tab.page;
  /** CodeMirror ignores keys for a moment after its list opens. */
  const offered = (name) => tab.page.getByRole("option", { name, selected: true }).waitFor().then(() => sleep(150));
  await tab.editor.focus();
  await keyboard.type("let tint = red");
  await offered(/^red/);
  await keyboard.press("Enter");
  await keyboard.insertText('render { method: "path" }');
  for (let step = 0; step < 'path" }'.length; step++) await keyboard.press("ArrowLeft");
  await keyboard.press("Control+Space");
  await offered(/^whitted/);
  await keyboard.press("Tab");
  assert.equal(await tab.script(), 'let tint = red\nrender { method: "whitted" }');
});

test("a slider keeps its ends and its range, and its place beside a mistake", async (t) => {
  const script = `${SMALL}param free = 0.5\nparam held = 0.5 in 0.1..1\nsphere { radius: free + held }\n`;
  const tab = await (await playground(t)).open(linkTo(script));
  for (let press = 0; press < 2; press++) {
    await tab.settled();
    await tab.control("free").press("End");
  }
  await tab.type(tab.box("held"), "5");
  await tab.settled();
  assert.equal(await tab.script(), script.replaceAll("= 0.5", "= 1.0"));

  await tab.write(`${script}nonsense`);
  await tab.shows("errors", "nonsense");
  await tab.control("held").fill("0.3");
  await tab.page.getByText("0.3", { exact: true }).waitFor();
  await tab.page.locator('[data-part="view"][aria-busy="false"]').waitFor();
  assert.equal(await tab.box("held").inputValue(), "0.3");
});

test("a script outlasts a reload though the storage is full", async (t) => {
  const tab = await (await playground(t)).open();
  await tab.page.evaluate(() => {
    for (let size = 1 << 23; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // A smaller one may fit.
      }
    }
  });
  await tab.write(BALL);
  await tab.shows("notice", "will not keep");
  await tab.page.reload();
  await tab.settled();
  assert.equal(await tab.script(), BALL);
});

test("an edit ends a runaway, and the page goes on after a crash", async (t) => {
  const tab = await (await playground(t)).open(linkTo(BALL));
  await tab.settled();
  // The budget would end it too, but later, and without ending its worker.
  const ended = Promise.any(tab.page.workers().map((worker) => once(worker, "close")));
  await tab.write(`${BALL}while true {}`);
  await sleep(200);
  await tab.page.keyboard.type("\nlet shape = sphe");
  await tab.page.getByRole("option", { name: /^sphere/ }).waitFor();
  await tab.write(`${SMALL}box { color: blue }`);
  await Promise.race([ended, sleep(PATIENCE, null, { ref: false }).then(() => assert.fail("no worker was ended"))]);
  await assertPicture(tab, `${SMALL}box { color: blue }`, folder(t));

  await tab.write(`${SMALL}render { method: "path", samples: 1000000 }\nsphere {}\nplane {}`);
  await eventually(async () => assert.ok((await tab.part("progress").evaluate((bar) => bar.value)) > 0));
  await tab.write("fn deep(n) { if n == 0 { 0 } else { map([n], |m| deep(m - 1))[0] } }\nprint(deep(4000))");
  await tab.shows("errors", "nests more deeply");
  await tab.write(BALL);
  await assertPicture(tab, BALL, folder(t));
});

test("a slow picture is given to a real GPU too, and is finished by either", async (t) => {
  const { visitor, site } = await playground(t, SOFTWARE_GPU);
  const script = `${SMALL}render { samples: 64 }\nsphere { color: red }\n`;
  for (const winner of ["2 workers", "WebGPU"]) {
    const { context, open } = await visitor();
    // The race is fixed, so that no machine's speed decides it: the cores wait until the GPU has begun, and the loser for good.
    await context.addInitScript((isGpuToWin) => {
      if (navigator.gpu) Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });
      Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
      const { postMessage } = Worker.prototype;
      const { promise: gpuHasBegun, resolve } = Promise.withResolvers();
      Worker.prototype.postMessage = function (message, ...rest) {
        const post = () => postMessage.call(this, message, ...rest);
        if (message.path?.[0] === "begin") this.isGpu = message.argumentList[2].value === 1;
        if (this.isGpu) resolve();
        if (message.path?.[0] !== "advance") post();
        else if (this.isGpu === isGpuToWin) gpuHasBegun.then(post);
      };
    }, winner === "WebGPU");
    const tab = await open(linkTo(script));
    await tab.shows("status", `on ${winner}`);
    await assertPicture(tab, script, folder(t));
    assert.ok(site.served.includes("whole.bin"));
    await context.close();
  }
});

test("dropped files are read, and outlast a reload", async (t) => {
  const cwd = folder(t);
  const files = {
    "kit/Model.obj": `mtllib C:\\work\\LOOKS.mtl\nusemtl own\n${TRIANGLE}`,
    "kit/looks.mtl": "newmtl own\nKd 0 0.8 0\n",
    "parts.rts": "param lift = 1 in 0..2\nfn ball(x) { sphere { center: [x, lift, 0], radius: 0.3 } }\n",
    "places.csv": "\ufeffx\r\n-1\r\n1\r\n",
  };
  mkdirSync(join(cwd, "kit"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const tab = await (await playground(t)).open();
  await tab.settled();
  await tab.drop(join(cwd, "kit"));
  await tab.shows("title", "Model");
  await assertPicture(tab, 'mesh { file: "kit/Model.obj" }.fit(2)', cwd);

  const script = `${SMALL}import "parts.rts"\nmesh { file: "kit/Model.obj" }\nfor row in csv("places.csv") { ball(row.x) }\n`;
  await tab.write(script);
  await tab.shows("errors", "has not been dropped");
  await tab.drop(join(cwd, "parts.rts"), join(cwd, "places.csv"));
  await assertPicture(tab, script, cwd);
  await tab.shoot("playground-files");
  await tab.type(tab.box("lift"), "0.5");
  await assertPicture(tab, script, cwd, ["--set", "lift=0.5"]);
  await tab.page.reload();
  await assertPicture(tab, script, cwd);

  writeFileSync(join(cwd, "kit/looks.mtl"), "newmtl own\nKd 0 0 0.8\n");
  await tab.drop(join(cwd, "kit/looks.mtl"));
  await eventually(() => assertPicture(tab, script, cwd));
  assert.equal(await tab.part("files").getByRole("listitem").count(), Object.keys(files).length);
  await tab.button("Remove places.csv").click();
  await tab.shows("errors", "has not been dropped");
});

test("a link carries a script, and neither it nor an example destroys the visitor's own", async (t) => {
  const { open, visitor } = await playground(t);
  const author = await open();
  const gift = `${SMALL}// 크기 & 100% + #\nbox { color: green }\n`;
  await author.write(gift);
  await author.button("Share").click();
  await author.part("copy-link").click();
  await author.shows("copy-link", "Copied");
  const link = await author.page.evaluate(() => navigator.clipboard.readText());

  const reader = await visitor();
  const tab = await reader.open();
  await tab.write(BALL);
  await tab.page.reload();
  await tab.settled();
  assert.equal(await tab.script(), BALL);
  await tab.page.goto(link);
  await eventually(async () => assert.equal(await tab.script(), gift));
  await assertPicture(tab, gift, folder(t));
  await tab.write(`${gift}// mine too\n`);
  await tab.page.reload();
  await tab.settled();
  assert.equal(await tab.script(), `${gift}// mine too\n`);

  await tab.button("Gallery").click();
  await tab.page.getByRole("button", { name: /^flange/ }).click();
  await tab.shows("title", "flange");
  await tab.button("Tutorial").click();
  await tab.button("Open in the editor").first().click();
  await tab.shows("title", "tutorial-1");
  assert.equal(await tab.script(), "sphere { color: #e04830 }\n");

  await tab.button("Scripts").click();
  assert.equal(await tab.button("Open scene").count(), 2);
  await tab.button("Open scene").last().click();
  await tab.shows("title", "scene");
  assert.equal(await tab.script(), BALL);
});

test("two tabs with one script do not write over each other", async (t) => {
  const { open } = await playground(t);
  const first = await open();
  await first.write(BALL);
  const second = await open();
  await second.settled();
  await second.write(`${BALL}// second\n`);
  await first.page.getByText("// second").waitFor();
  await first.editor.press("Control+End");
  await first.page.keyboard.type("// first");
  await eventually(async () => assert.equal(await second.script(), `${BALL}// second\n// first`));

  const model = join(folder(t), "model.obj");
  writeFileSync(model, TRIANGLE);
  await first.drop(model);
  await second.page.getByText("model.obj").nth(1).waitFor();
  second.page.once("dialog", (dialog) => dialog.accept());
  await second.button("Scripts").click();
  await second.button("Delete scene").click();
  await first.page.waitForFunction(() => localStorage.length === 0);
  await first.editor.press("Enter");
  await first.settled();
  await first.page.reload();
  await first.settled();
  await first.shows("files", "model.obj");
});

test("a link's script is only text, and reads nothing that was not dropped on it", async (t) => {
  const { open, site } = await playground(t);
  const cwd = folder(t);
  writeFileSync(join(cwd, "secret.csv"), "x\n1\n");
  const own = await open();
  await own.write(BALL);
  await own.drop(join(cwd, "secret.csv"));
  await own.shows("files", "secret.csv");

  const markup = "<img id=planted src=planted>";
  const paths = ["secret.csv", "examples/plot.csv", `${site.address}gallery.json`];
  const script = `print("${markup}")\n${paths.map((path) => `print(lines("${path}"))\n`).join("")}assert(false, "${markup}")`;
  const tab = await open(linkTo(script, markup));
  await tab.shows("errors", markup);
  assert.equal(await tab.part("printed").textContent(), markup);
  assert.equal(await tab.part("title").textContent(), markup);
  assert.equal(await tab.part("errors").getByText("has not been dropped").count(), paths.length);
  assert.deepEqual(site.served.filter((name) => /planted|plot|gallery/.test(name)), []);

  await tab.page.goto(site.address + linkTo(BALL).slice(0, -9));
  await tab.shows("notice", "cut short");
  await tab.page.goto(site.address + linkTo(" ".repeat(50_000_000)));
  await tab.shows("notice", "more than the limit");
  assert.equal(await tab.script(), script);
});

test("a film plays, and any frame is the command's", async (t) => {
  const script = `${SMALL}animation { frames: 40 }\nsphere { center: [progress * 4, 0, 0] }\n`;
  const tab = await (await playground(t)).open(linkTo(script));
  await tab.settled();
  await tab.button("Play").click();
  await tab.shows("clock", /^[1-3]\d of 40/);
  await tab.button("Pause").click();
  await tab.part("scrubber").fill("30");
  await assertPicture(tab, script, folder(t), ["--frame", "30"]);
  assert.equal((await tab.saved()).name, "gift-0030.png");
});

test("it can be used in light and dark, on a phone, and by keyboard", async (t) => {
  const { visitor } = await playground(t);
  for (const colorScheme of ["light", "dark"]) {
    const tab = await (await visitor({ colorScheme })).open();
    await tab.settled();
    await tab.shoot(`playground-${colorScheme}`);
    await assertAccessible(tab);
    for (const name of ["Gallery", "Tutorial", "Scripts", "Share"]) {
      await tab.button(name).press("Enter");
      await tab.part(name.toLowerCase()).waitFor();
      await tab.page.waitForFunction(() => [...document.querySelectorAll("dialog[open] img")].slice(0, 4).every((image) => image.complete));
      await tab.shoot(`playground-${colorScheme}-${name.toLowerCase()}`);
      await assertAccessible(tab);
      await tab.page.keyboard.press("Escape");
    }
    await tab.editor.press("Tab");
    assert.equal(await tab.page.evaluate(() => document.activeElement.textContent), "Undo");
    await tab.page.close();
  }

  const phone = await (await visitor({ viewport: { width: 360, height: 720 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 })).open();
  await phone.settled();
  await phone.shoot("playground-phone");
  const outside = (elements) => elements.filter((element) => element.getBoundingClientRect().right > innerWidth).map((element) => element.outerHTML);
  assert.deepEqual(await phone.page.locator("button:visible, select:visible, canvas").evaluateAll(outside), []);
  await phone.button("Controls").tap();
  await phone.control("count").fill("12");
  await phone.settled();
  await phone.shoot("playground-phone-controls");
  assert.match(await phone.script(), /param count = 12 in/);
});
