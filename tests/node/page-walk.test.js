// Every order of moving a control, editing the file, reloading and restarting, held against a model of what a user expects.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertPicture, eventually, preview } from "./preview.js";

const SEED = Number(process.env.SEED ?? 18);
const FINISHES = ["oak", "steel", "slate"];
const TINTS = ["#ff8800", "#2080f0", "#40b060"];

const script = (file) => `print("revision ${file.revision}.")
${file.isLet ? `let ${file.name} = ${file.count}` : `param ${file.name} = ${file.count} in 1..${file.most}`}
param size = ${file.size} in 0..2
param tint = ${file.tint}
param finish = "${file.finish}" in ${JSON.stringify(FINISHES)}
param moon = ${file.moon}
image { width: 96, height: 64 }
camera { position: [${file.x}, 3, 8], look_at: [0, 0.5, 0], fov: ${file.fov}deg }
plane { color: if finish == "oak" { #a87848 } else if finish == "steel" { #9098a0 } else { #404850 } }
sphere { center: [0, 1, 0], radius: size + 0.1, color: tint }
for i in 0..${file.name} { sphere { center: [2.5, 0.3, 0], radius: 0.3 }.rotate_y(i * 360deg / ${file.name}) }
if moon { sphere { center: [-2, 2.2, 0], radius: 0.4 } }
`;

const orders = (items) =>
  items.length
    ? items.flatMap((first) => orders(items.filter((other) => other !== first)).map((rest) => [first, ...rest]))
    : [[]];

/** Park and Miller's generator. */
function chooser(seed) {
  let state = seed * 7919;
  return (options) => options[(state = (state * 48_271) % 2_147_483_647) % options.length];
}

test(`the page stays true through a random walk, with seed ${SEED}`, async (t) => {
  const choose = chooser(SEED);
  const file = {
    revision: 0,
    name: "count",
    isLet: false,
    count: 5,
    most: 20,
    size: 1,
    tint: TINTS[0],
    finish: "oak",
    moon: true,
    x: 0,
    fov: 40,
  };
  const watch = await preview(t, script(file));
  const tabs = [watch, await watch.open()];
  /** What the user has done on the page since editing the same value. `position` is the camera's, as its line has it. */
  let tuned = {};
  const log = [];

  const values = {
    count: [1, 2, 3, 4],
    size: [0.25, 0.5, 1, 1.35],
    tint: TINTS,
    finish: FINISHES,
    moon: [true, false],
  };
  const wanted = (key) =>
    key === "count" ? Math.min(tuned.count ?? file.count, file.most) : (tuned[key] ?? file[key]);
  const keys = () => Object.keys(values).filter((key) => key !== "count" || !file.isLet);
  const nameOf = (key) => (key === "count" ? file.name : key);
  const caughtUp = async () => {
    for (const tab of tabs) await tab.shows("printed", `revision ${file.revision}.`).then(tab.settled);
  };

  const moves = {
    count: (tab) =>
      file.isLet ||
      tab
        .control(file.name)
        .fill(String((tuned.count = choose([2, 7, 13, 19].filter((n) => n <= file.most && n !== wanted("count")))))),
    size: (tab) =>
      tab.type(tab.box("size"), String((tuned.size = choose(values.size.filter((size) => size !== wanted("size")))))),
    tint: (tab) => tab.control("tint").fill((tuned.tint = choose(TINTS.filter((tint) => tint !== wanted("tint"))))),
    finish: (tab) => tab.control("finish").selectOption({ label: (tuned.finish = choose(FINISHES)) }),
    moon: (tab) => tab.control("moon").setChecked((tuned.moon = !wanted("moon"))),
    async orbit(tab) {
      await tab.drag(choose([-60, 35, 90]), choose([-10, 15]));
      await tab.settled();
      tuned.position = (await tab.part("camera").textContent()).match(/position: (\[.*?\])/)[1];
    },
    async reset(tab) {
      const key = choose(keys());
      if (wanted(key) === file[key]) return;
      await tab.page.getByLabel(`Reset ${nameOf(key)}`).click();
      delete tuned[key];
    },
  };
  const another = (key, options) => (file[key] = choose(options.filter((value) => value !== file[key])));
  const edits = {
    value(key = choose(Object.keys(values))) {
      another(key, values[key]);
      delete tuned[key];
    },
    range: () => another("most", [8, 12, 20]),
    name: () => another("name", ["count", "balls"]) && delete tuned.count,
    keyword: () => (another("isLet", [true, false]), delete tuned.count),
    position: () => (another("x", [-3, 0, 2]), delete tuned.position),
    fov: () => another("fov", [30, 40, 50]),
    async slip() {
      watch.save(`${script(file)}sphere { raduis: 1 }`);
      for (const tab of tabs) await tab.shows("errors", "raduis");
    },
  };
  const take = (options, ...given) => {
    const name = choose(Object.keys(options));
    log.push(name);
    return options[name](...given);
  };
  const steps = {
    async move() {
      for (let turn = 0; turn < 3; turn++) {
        const tab = choose(tabs);
        await tab.page.bringToFront();
        await take(moves, tab);
        await agree();
      }
    },
    async edit() {
      // Chance alone would seldom edit the very value that has been moved.
      const moved = keys().filter((key) => key in tuned);
      for (const edit of [() => moved.length && edits.value(choose(moved)), () => take(edits), () => take(edits)]) {
        await edit();
        file.revision += 1;
        watch.save(script(file));
        await agree();
      }
    },
    reload: () => choose(tabs).page.reload(),
    async restart() {
      await watch.stop();
      for (const tab of tabs) await tab.shows("status", "not connected");
      await watch.start();
      tuned = {};
    },
  };

  async function agree() {
    await caughtUp();
    const position = tuned.position ?? `[${file.x}, 3, 8]`;
    const changed = keys()
      .filter((key) => wanted(key) !== file[key])
      .map(nameOf);
    for (const tab of tabs) {
      await eventually(async () => {
        const shown = await tab
          .part("params")
          .locator("label")
          .evaluateAll((labels) =>
            labels.map(({ textContent, control }) => [
              textContent,
              control.type === "checkbox" ? String(control.checked) : control.value.replaceAll('"', ""),
            ]),
          );
        assert.deepEqual(
          shown,
          keys().map((key) => [nameOf(key), String(wanted(key))]),
          log.join(" "),
        );
        assert.deepEqual(await tab.changed(), tuned.position ? [...changed, "camera"] : changed, log.join(" "));
        assert.equal(
          await tab.part("camera").textContent(),
          `camera { position: ${position}, look_at: [0, 0.5, 0], fov: ${file.fov}deg }`,
        );
      });
    }
    return position;
  }

  for (const step of orders(Object.keys(steps)).flat()) {
    log.push(`${step}:`);
    await steps[step]();
    const position = await agree();
    if (step === "restart") continue;
    const typed = { ...file, ...Object.fromEntries(keys().map((key) => [key, wanted(key)])) };
    const png = watch.render(script(typed).replace(/position: \[.*?\]/, `position: ${position}`));
    const tab = choose(tabs);
    await assertPicture(tab, png, log.join(" "));
    assert.ok(watch.renderBy(await tab.part("copy-command").getAttribute("title")).equals(png), log.join(" "));
  }
  assert.equal(watch.read("scene.rts").toString(), script(file));
});
