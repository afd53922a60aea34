// What the preview page offers, one thing at a time.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertPicture, eventually, preview } from "./preview.js";

const CAMERA = "camera { position: [0, 2, 7], look_at: [0, 1, 0] }";
const SCENE = `param size = 1 in 0..2
param choice = 1 in 0..2
param tint = #ff8800
param tilt = 0.5rad
param finish = "oak" in ["oak", "steel"]
param moon = true
param label = "<b>bold</b>"
sphere { center: [0, 1, 0], radius: size + 0.01, color: tint } // <b>bold</b>
if moon { box { center: [1.9, 0.5, 0.6], color: [red, green, blue][choice] }.rotate_y(tilt) }
plane { color: if finish == "oak" { #c8a880 } else { #9098a0 } }
background { color: #b8d0f0 }
image { width: 320, height: 240 }
print(label, size)
${CAMERA}
`;
const WARNED = SCENE + Array.from({ length: 9 }, (_, number) => `let spare${number} = 1\n`).join("");

test("each param gets the control that its line and its use call for", async (t) => {
  const tab = await preview(t, SCENE);
  const written = tab.read("scene.ppm");
  await tab.settled();
  assert.equal(await tab.control("choice").getAttribute("step"), "1");
  assert.equal(await tab.control("size").getAttribute("step"), "0.01");
  assert.equal(await tab.control("tint").inputValue(), "#ff8800");
  assert.equal(await tab.box("tilt").inputValue(), "0.5");
  assert.deepEqual(await tab.control("finish").locator("option").allTextContents(), ["oak", "steel"]);

  await tab.type(tab.box("size"), "0.12345");
  await tab.type(tab.box("choice"), "7");
  await tab.type(tab.box("tilt"), "-0.7");
  await tab.control("tint").fill("#2080f0");
  await tab.control("finish").selectOption({ label: "steel" });
  await tab.type(tab.control("label"), "it's $(so) `odd`");
  await tab.shows("printed", "it's $(so) `odd` 0.12345");
  assert.equal(await tab.box("choice").inputValue(), "2");
  const lines = await tab.copy("params");
  assert.equal(
    lines,
    `param size = 0.12345 in 0..2\nparam choice = 2 in 0..2\nparam tint = #2080f0\nparam tilt = -0.7rad
param finish = "steel" in ["oak", "steel"]\nparam label = "it's $(so) \`odd\`"\n`,
  );
  const png = tab.render(lines + SCENE.replace(/^param (?!moon).*\n/gm, ""));
  await assertPicture(tab, png);
  assert.ok(tab.renderBy(await tab.copy("command")).equals(png));
  assert.equal((await tab.saved()).name, "scene.png");
  assert.deepEqual(tab.read("scene.ppm"), written);

  await tab.type(tab.page.getByLabel("tint, as text"), "purpel");
  await tab.row("tint").getByText("That does not fit").waitFor();
  await tab.part("reset-all").click();
  await eventually(async () => assert.deepEqual(await tab.changed(), []));
  await tab.settled();
  // What is on the screen is the picture too, and not only what is saved.
  const shown = await tab
    .part("picture")
    .evaluate((canvas) => [...canvas.getContext("2d").getImageData(0, 0, 320, 240).data]);
  assert.ok(Buffer.from(shown.filter((_, index) => index % 4 < 3)).equals(written.subarray(-320 * 240 * 3)));
  assert.equal(await tab.page.locator("b").count(), 0);
});

test("a slider keeps its drag and the focus while another's range follows it", async (t) => {
  const scene =
    "param most = 10 in 1..10\nparam count = 8 in 1..most\nfor i in 0..count { sphere { center: [2 * i, 0, 0] } }\nimage { width: 64, height: 48 }\n";
  const tab = await preview(t, scene);
  await tab.settled();
  const { x, y, width, height } = await tab.control("most").boundingBox();
  await tab.page.mouse.move(x + width - 6, y + height / 2);
  await tab.page.mouse.down();
  for (const share of [0.8, 0.6, 0.4, 0.25]) {
    await tab.page.mouse.move(x + width * share, y + height / 2);
    await tab.settled();
  }
  await tab.page.mouse.up();
  await eventually(async () => assert.equal(await tab.box("count").inputValue(), "3"));
  await assertPicture(tab, tab.renderBy(await tab.copy("command")));

  await tab.control("most").focus();
  tab.save(`param first = true\n${scene}`);
  await tab.control("first").waitFor();
  await tab.page.keyboard.press("ArrowRight");
  await eventually(async () => assert.equal(await tab.box("count").inputValue(), "4"));
});

test("a camera that is pasted gives the picture on show, and can then be edited", async (t) => {
  const tab = await preview(t, SCENE);
  await tab.settled();
  await tab.drag(150, 30);
  await tab.page.keyboard.down("Shift");
  await tab.drag(-40, 10);
  await tab.page.keyboard.up("Shift");
  await tab.page.mouse.wheel(0, 200);
  await tab.page.getByLabel("method", { exact: true }).selectOption("path");
  await tab.settled();
  const camera = await tab.copy("camera");
  assert.doesNotMatch(camera, /\[0, 2, 7\]|\[0, 1, 0\]/);
  const pasted = SCENE.replace(CAMERA, camera);
  await assertPicture(tab, tab.render(pasted, ["--method", "path"]));
  // With no light in the scene, `whitted` has one that stands by the camera.
  await tab.part("reset-method").click();
  await assertPicture(tab, tab.render(pasted));

  tab.save(pasted);
  await eventually(async () => assert.deepEqual(await tab.changed(), []));
  const edited = pasted.replace(/position: \[.*?\]/, "position: [5, 5, 5]");
  tab.save(edited);
  await tab.shows("camera", "[5, 5, 5]");
  await assertPicture(tab, tab.render(edited));

  tab.save(SCENE.replace("[0, 1, 0] }", '[0, 1, 0], projection: "orthographic", height: 4 }'));
  await tab.shows("camera", "height: 4");
  await tab.part("picture").press("+");
  await tab.shows("camera", "height: 3.478");
  await assertPicture(tab, tab.renderBy(await tab.copy("command")));

  await tab.stop();
  await tab.shows("status", "not connected");
  assert.match(await tab.copy("camera"), /height: 3.478/);
  assert.ok(await tab.control("size").isDisabled());
});

test("keys and fingers steer and pick", async (t) => {
  const tab = await preview(t, SCENE);
  const camera = async () =>
    (await tab.part("camera").textContent()).match(/\[.*?\]/g).map((vector) => JSON.parse(vector));
  const after = async (key) => {
    await tab.part("picture").press(key);
    await tab.settled();
    return camera();
  };
  await tab.settled();
  assert.ok((await after("ArrowRight"))[0][0] > 0.5);
  assert.ok((await after("ArrowUp"))[0][1] > 2);
  assert.ok((await after("Shift+ArrowUp"))[1][1] > 1);
  await tab.part("reset-camera").click();
  await tab.shows("camera", "[0, 2, 7]");

  const { x, y, width, height } = await tab.part("picture").boundingBox();
  const fingers = await tab.context.newCDPSession(tab.page);
  const touch = (type, apart) =>
    fingers.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: apart
        ? [-1, 1].map((side) => ({ id: side + 1, x: x + width / 2 + side * apart, y: y + height / 2 }))
        : [],
    });
  await touch("touchStart", 50);
  for (const apart of [60, 80, 100]) await touch("touchMove", apart);
  await touch("touchEnd");
  await eventually(async () => {
    const [position, lookAt] = await camera();
    assert.ok(Math.abs(position[2] - 3.5) < 0.05 && Math.abs(position[0] - lookAt[0]) < 0.01, String(position));
  });

  await after("Enter");
  await tab.shows("place", "scene.rts:8, at");
  await tab.shows("source", "<b>bold</b>");
  await after("Shift+ArrowLeft");
  await tab.shows("color", "at 140, 120");
  tab.save(SCENE.replace("#b8d0f0", "#b8d0f"));
  await tab.part("picked").waitFor({ state: "hidden" });

  await tab.part("size").selectOption("4");
  assert.equal((await tab.part("picture").boundingBox()).width, 1280);
});

test("many tabs all follow, whatever cookies other programs have left", async (t) => {
  const first = await preview(t, SCENE);
  await first.page.evaluate(() => (document.cookie = "name=café"));
  const tabs = [first];
  while (tabs.length < 8) tabs.push(await first.open());
  await tabs[7].type(tabs[7].box("size"), "0.5");
  const png = first.render(SCENE, ["--set", "size=0.5"]);
  for (const tab of tabs) {
    await tab.shows("printed", "0.5");
    await assertPicture(tab, png);
  }
});

test("the page passes an accessibility check, and nothing covers the picture", async (t) => {
  const tab = await preview(t, WARNED);
  await tab.page.evaluate(readFileSync("node_modules/axe-core/axe.min.js", "utf8"));
  const look = async (name) => {
    for (const [colorScheme, width] of [
      ["light", 1200],
      ["dark", 1200],
      ["light", 390],
      ["dark", 390],
    ]) {
      await tab.page.emulateMedia({ colorScheme });
      await tab.page.setViewportSize({ width, height: 800 });
      await tab.shoot(`${name}-${colorScheme}-${width}`);
      const { violations } = await tab.page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html)]),
        [],
      );
      const overflowing = await tab.page.evaluate(
        () =>
          [...document.querySelectorAll("html, main section, aside")].filter(
            (part) => part.scrollWidth > part.clientWidth,
          ).length,
      );
      assert.equal(overflowing, 0);
      const picture = await tab.part("picture").boundingBox();
      assert.ok(
        picture.y + picture.height <=
          (await tab.page.locator(".errors:visible, .warnings:visible").first().boundingBox()).y,
      );
    }
  };
  await tab.control("tint").fill("#e04830");
  await tab.drag(30, 10);
  await tab.settled();
  await tab.part("picture").click();
  await tab.shows("summary", "9 warnings");
  await tab.shows("place", "scene.rts:8");
  await look("tuned");
  await tab.part("summary").click();
  await look("warned");
  await tab.part("dismiss").click();
  await tab.part("warnings").waitFor({ state: "hidden" });

  tab.save(SCENE.replace("radius: size", "raduis: size"));
  await tab.shows("errors", "did you mean radius?");
  assert.equal(await tab.page.locator("mark:visible").textContent(), "raduis");
  await look("mistaken");
});

test("the timeline scrubs, and plays on through a mistake and a save", async (t) => {
  const film = (frames, level = "progress") => `animation { frames: ${frames}, fps: 10 }
image { width: 160, height: 120 }
background { color: ${level} }
assert(frame != 3, "the fourth is broken")
`;
  const tab = await preview(t, film(8));
  const written = tab.read("scene.ppm");
  await tab.shows("clock", "0 of 8");
  await tab.control("frame").fill("6");
  await tab.shows("clock", "6 of 8, 0.60 s");
  await assertPicture(tab, tab.renderBy(await tab.copy("command")));
  assert.equal((await tab.saved()).name, "scene-0006.png");
  await tab.part("picture").click();
  await tab.shows("color", "[0.75, 0.75, 0.75]");

  await tab.control("frame").fill("3");
  await tab.shows("errors", "the fourth is broken");
  await tab.part("play").click();
  await tab.shows("clock", /^[5-7] of/);
  await tab.shows("play", "Pause");
  assert.deepEqual(tab.read("scene.ppm"), written);
  tab.save(film(8, "1"));
  await eventually(() => assert.equal(tab.read("scene.ppm").at(-1), 255));
  await tab.shows("play", "Pause");

  await tab.control("frame").fill("7");
  await tab.shows("play", "Play");
  tab.save(film(3));
  await tab.shows("clock", "2 of 3");
  await tab.part("play").click();
  await tab.shows("status", "playing");
  await tab.stop();
  await tab.shows("status", "not connected");
  assert.equal(
    await tab.part("picture").evaluate((canvas) => canvas.getContext("2d").getImageData(5, 5, 1, 1).data[3]),
    255,
  );
  tab.save(SCENE);
  await tab.start();
  await tab.part("timeline").waitFor({ state: "hidden" });
});

test("a param may bring a film, other choices and other params", async (t) => {
  const scene = `param wood = "oak" in ["oak", "pine"]
param finish = "raw" in if wood == "oak" { ["raw", "oiled"] } else { ["painted", "waxed"] }
image { width: 64, height: 48 }
background { color: if finish == "painted" { progress } else { red } }
if wood == "pine" {
    param size = 1.0
    animation { frames: 24 }
    sphere { radius: size }
}
camera { position: [0, 0, 9], look_at: [0, 0, 0] }
`;
  const tab = await preview(t, scene);
  await tab.control("finish").selectOption({ label: "oiled" });
  await tab.control("wood").selectOption({ label: "pine" });
  await tab.type(tab.box("size"), "2");
  await tab.control("frame").fill("12");
  tab.save(`${scene}print("saved")`);
  await tab.shows("printed", "saved");
  const png = tab.render(scene, ["--set=wood=pine", "--set=finish=painted", "--set=size=2", "--frame=12"]);
  await assertPicture(tab, png);
  assert.equal(await tab.control("finish").inputValue(), '"painted"');
  assert.ok(tab.renderBy(await tab.copy("command")).equals(png));
});

test("an endless preview does not hold the output back", async (t) => {
  const scene = (level) => `param slow = false
image { width: 320, height: 240 }
render { method: "path", samples: if slow { 1000000 } else { 1 } }
background { color: ${level} }
`;
  const tab = await preview(t, scene(0));
  await tab.control("slow").check();
  await tab.shows("status", "rendering");
  tab.save(scene(1));
  await eventually(() => assert.equal(tab.read("scene.ppm").at(-1), 255));
});
