// Every example in the playground, beside its golden.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { SOFTWARE_GPU, playground } from "./playground.js";
import { run } from "./support.js";

const NAMES = readdirSync("examples").filter((name) => name.endsWith(".rts")).map((name) => basename(name, ".rts"));

/** The size and the samples of `rts test`. */
const AS_GOLDEN = "side=160&samples=32";
/** The software adapter would take minutes over each path-traced golden. Both devices draw the same numbers for a sample. */
const BRIEFLY = "side=48&samples=4";
/** Those that go to the workers, each with its reason from docs/gpu.md. */
const REFUSALS = { candle: "too long for one shader" };

/** One tab opens example after example, as a visitor would. */
async function openExample(tab, name) {
  tab.page.setDefaultTimeout(120_000);
  await tab.page.evaluate((name) => (location.hash = `example=${name}`), name);
  await tab.shows("title", new RegExp(`^${name}$`));
}

async function pictureOn(tab, device, refusal) {
  await tab.part("device").selectOption(device);
  await tab.settled();
  assert.match(await tab.part("status").textContent(), new RegExp(refusal ?? (device === "gpu" ? "s on WebGPU$" : "workers?$")));
  assert.ok(await tab.part("warnings").isHidden());
  return decode((await tab.saved()).png);
}

/** Its bytes, four to a pixel. */
function decode(png) {
  const pam = run("pngtopam", ["-alphapam"], { input: png, encoding: "buffer" });
  const [header, width, height] = pam.toString("latin1").match(/^P7\nWIDTH (\d+)\nHEIGHT (\d+)\nDEPTH 4\n.*?ENDHDR\n/s);
  return { width, height, bytes: [...pam.subarray(header.length)] };
}

const golden = (name) => decode(readFileSync(`examples/goldens/${name}.png`));

/** Rounding may send a share of the paths another way, but makes the whole no brighter. A golden has no alpha to compare. */
function assertAlike(actual, expected, mostStrays) {
  assert.deepEqual([actual.width, actual.height], [expected.width, expected.height]);
  const isOpaque = (index) => index % 4 < 3 && actual.bytes[index | 3] === 255;
  const errors = expected.bytes.map((byte, index) => actual.bytes[index] - byte).filter((_, index) => isOpaque(index));
  const strays = errors.filter((error) => Math.abs(error) > 3).length / errors.length;
  const bias = errors.reduce((sum, error) => sum + error) / errors.length;
  assert.ok(strays < mostStrays, `${strays} of the bytes differ; if only the noise has changed, run \`rts test examples --update\``);
  assert.ok(Math.abs(bias) < 0.3, `it is ${bias} levels brighter`);
}

test("on the workers, each example is its golden", async (t) => {
  const tab = await (await playground(t)).open(`?device=workers&${AS_GOLDEN}`);
  for (const name of NAMES) {
    await t.test(name, async () => {
      await openExample(tab, name);
      assertAlike(await pictureOn(tab, "workers"), golden(name), 0.01);
    });
  }
});

test("on WebGPU, each example is its golden, or has the workers' first samples", async (t) => {
  const { open } = await playground(t, SOFTWARE_GPU);
  const [full, brief] = [await open(`?device=gpu&${AS_GOLDEN}`), await open(`?device=gpu&${BRIEFLY}`)];
  for (const name of NAMES) {
    await t.test(name, async () => {
      const isSlow = /^render .*("path"|samples:)/m.test(readFileSync(`examples/${name}.rts`, "utf8"));
      const tab = isSlow ? brief : full;
      await openExample(tab, name);
      const actual = await pictureOn(tab, "gpu", REFUSALS[name]);
      assertAlike(actual, isSlow ? await pictureOn(tab, "workers") : golden(name), 0.03);
    });
  }
});
