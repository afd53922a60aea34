// The preview page. The program sends its whole state at every change; the page sends back its controls.

/** @typedef {number[]} Vector */
/** @typedef {{name: string, value: number | boolean | string, unit: string, range: Vector | null}} Param */
/**
 * @typedef {object} View
 * @property {number} picture
 * @property {number} progress
 * @property {number} width
 * @property {number} height
 * @property {number} frame
 * @property {{frames: number, fps: number} | null} film
 * @property {Param[]} params
 * @property {Vector} position
 * @property {Vector} lookAt
 * @property {Vector} up
 * @property {string} camera
 * @property {boolean} changed
 */
/** @typedef {{title: string, status: string, busy: boolean, failed: boolean, reports: string, view: View | null}} State */
/** @typedef {{set: Record<string, string>, frame?: number, position?: Vector, lookAt?: Vector}} Controls */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picture = /** @type {HTMLImageElement} */ (element("picture"));
const timeline = /** @type {HTMLInputElement} */ (element("frame"));

/** @type {View | null} */
let view = null;
/** @type {Controls} */
let controls = { set: {} };

/** @param {string} path @param {object} body */
const post = async (path, body) => (await fetch(path, { method: "POST", body: JSON.stringify(body) })).json();

/** Waits for something to be so, but no longer than `patience` milliseconds.
 * @param {() => boolean} isSo @param {number} patience */
async function until(isSo, patience) {
  const end = performance.now() + patience;
  while (!isSo() && performance.now() < end) await new Promise((wake) => setTimeout(wake, 5));
}

/**
 * Runs `task` when asked, but one at a time: requests that come meanwhile make one more run.
 * @param {() => Promise<unknown>} task
 */
function oneAtATime(task) {
  let [running, again] = [false, false];
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      // It fails when the program has gone, which the event stream reports.
      await task().catch(() => {});
    }
    running = false;
  };
}

const loadPicture = oneAtATime(async () => {
  picture.src = `picture.png?${Date.now()}`;
  await picture.decode();
  picture.hidden = false;
});

// Each change cancels the render, so the next waits a while for a picture of this one.
const sendControls = oneAtATime(async () => {
  const before = view?.picture;
  await post("controls", controls);
  await until(() => view?.picture !== before, 400);
});

/** When play began, and at which frame.
 * @type {{since: number, from: number} | null} */
let playing = null;

/** @param {boolean} on */
function setPlaying(on) {
  playing = on ? { since: performance.now(), from: timeline.valueAsNumber } : null;
  element("play").textContent = on ? "Pause" : "Play";
  if (on) play();
}

// It keeps to the clock, so it skips the frames that there is no time for, and shows slow ones unfinished.
const play = oneAtATime(async () => {
  while (playing && view?.film) {
    const { frames, fps } = view.film;
    const frame = (playing.from + Math.floor(((performance.now() - playing.since) / 1000) * fps)) % frames;
    if (frame === controls.frame) {
      await until(() => false, 5);
      continue;
    }
    timeline.valueAsNumber = controls.frame = frame;
    await post("controls", controls);
    await until(() => !playing || view?.frame === frame, 5000);
    await until(() => view?.progress === 1, 200);
    await until(() => picture.complete, 200);
  }
});

/** @param {View} view */
function showTimeline({ film, frame }) {
  element("timeline").hidden = !film;
  if (!film) return setPlaying(false);
  timeline.max = String(film.frames - 1);
  if (controls.frame === undefined) timeline.valueAsNumber = frame;
  element("clock").textContent = `${frame} of ${film.frames}, ${(frame / film.fps).toFixed(2)} s`;
}

/** @param {Param} param */
function control({ name, value, unit, range }) {
  const [label, input, output] = [document.createElement("label"), document.createElement("input"), document.createElement("output")];
  input.name = name;
  if (typeof value === "boolean") {
    Object.assign(input, { type: "checkbox", role: "switch", checked: value });
    label.append(name, input);
  } else if (typeof value === "number") {
    const reach = Math.abs(value) * 2 || 1;
    const [min, max] = range ?? [value > 0 ? 0 : -reach, reach];
    // Whole numbers over a wide range are probably a count.
    const whole = [value, min, max].every(Number.isInteger) && max - min >= 4;
    const step = whole ? 1 : 10 ** Math.floor(Math.log10((max - min || 1) / 100));
    Object.assign(input, { type: "range", min, max, step, value });
    output.textContent = value + unit;
    label.append(name, output, input);
  } else {
    Object.assign(input, { type: "text", value, spellcheck: false });
    label.append(name, input);
  }
  input.addEventListener(input.type === "text" ? "change" : "input", () => {
    controls.set[name] = input.type === "checkbox" ? String(input.checked) : input.value + unit;
    output.textContent = controls.set[name];
    sendControls();
  });
  return label;
}

let shownParams = "";

/** @param {Param[]} params */
function showParams(params) {
  // A control that has been moved is left alone, or it would jump under the pointer.
  const key = JSON.stringify(params.map((param) => [param.name, param.range]));
  const values = JSON.stringify(params);
  if (!shownParams.startsWith(key) || (Object.keys(controls.set).length === 0 && shownParams !== key + values)) {
    element("params").replaceChildren(...params.map(control));
    element("parameters").hidden = params.length === 0;
    shownParams = key + values;
  }
}

/** @param {State} state */
function show(state) {
  const progress = state.view?.progress ?? 1;
  const busy = state.busy || progress < 1;
  document.title = `${state.title} – rts`;
  element("title").textContent = state.title;
  element("status").textContent = state.failed || !busy ? state.status : `rendering, ${Math.floor(progress * 100)}%`;
  element("lamp").className = state.failed ? "bad" : busy ? "busy" : "good";
  Object.assign(element("progress"), { value: busy && !state.failed ? progress : 0 });
  Object.assign(element("reports"), { textContent: state.reports.trimEnd(), hidden: !state.reports, className: state.failed ? "bad" : "" });
  picture.classList.toggle("stale", state.failed);
  if (!state.view) return;
  if (state.view.picture !== view?.picture) loadPicture();
  view = state.view;
  picture.style.setProperty("--aspect", String(view.width / view.height));
  element("camera").textContent = view.camera;
  element("changed").hidden = !view.changed && Object.keys(controls.set).length === 0;
  showParams(view.params);
  showTimeline(view);
}

/** @param {Vector} a @param {Vector} b */
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
/** @param {Vector} a @param {Vector} b */
const cross = (a, b) => a.map((_, i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
/** @param {Vector} a @param {number} by */
const scaled = (a, by) => a.map((x) => x * by);

/** Turns the camera round what it looks at, and takes it `zoom` times as far away.
 * @param {number} sideways @param {number} upwards @param {number} zoom */
function orbit(sideways, upwards, zoom) {
  if (!view) return;
  const { up } = view;
  const lookAt = controls.lookAt ?? view.lookAt;
  const offset = (controls.position ?? view.position).map((x, i) => x - lookAt[i]);
  const distance = Math.hypot(...offset);
  let level = offset.map((x, i) => x - up[i] * dot(offset, up));
  if (Math.hypot(...level) < distance * 1e-6) level = cross([1, 0, 0], up);
  level = scaled(level, 1 / Math.hypot(...level));
  const side = cross(up, level);
  const height = Math.max(-1.56, Math.min(1.56, Math.asin(Math.max(-1, Math.min(1, dot(offset, up) / distance))) + upwards));
  const around = level.map((x, i) => x * Math.cos(sideways) + side[i] * Math.sin(sideways));
  const position = lookAt.map((x, i) => x + distance * zoom * (around[i] * Math.cos(height) + up[i] * Math.sin(height)));
  Object.assign(controls, { position, lookAt });
  sendControls();
}

/** @param {PointerEvent} event */
async function pick(event) {
  if (!view) return;
  const x = Math.floor((event.offsetX / picture.clientWidth) * view.width);
  const y = Math.floor((event.offsetY / picture.clientHeight) * view.height);
  const { linear, hex, shape } = await post("pick", { x, y });
  /** @param {Vector} v */
  const typed = (v) => `[${v.map((n) => Number(n.toFixed(3))).join(", ")}]`;
  element("swatch").style.background = hex;
  element("color").textContent = `${hex} at ${x}, ${y}\n${typed(linear)}`;
  element("place").textContent = shape ? `${shape.place}, at ${typed(shape.point)}` : "The background";
  element("source").textContent = shape?.source ?? "";
  [element("hint").hidden, element("picked").hidden] = [true, false];
}

/** @type {{x: number, y: number, moved: boolean} | null} */
let drag = null;
picture.addEventListener("pointerdown", (event) => {
  picture.setPointerCapture(event.pointerId);
  drag = { x: event.clientX, y: event.clientY, moved: false };
});
picture.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
  if (!drag || (!drag.moved && Math.hypot(x - drag.x, y - drag.y) < 4)) return;
  orbit((drag.x - x) / 160, (y - drag.y) / 160, 1);
  drag = { x, y, moved: true };
});
picture.addEventListener("pointerup", (event) => {
  if (drag && !drag.moved) pick(event);
  drag = null;
});
picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  orbit(0, 0, Math.exp(Math.max(-200, Math.min(200, event.deltaY * (event.deltaMode ? 30 : 1))) / 800));
}, { passive: false });

element("copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(view?.camera ?? "");
  element("copy").textContent = "Copied";
  setTimeout(() => (element("copy").textContent = "Copy"), 1200);
});
element("play").addEventListener("click", () => setPlaying(!playing));
timeline.addEventListener("input", () => {
  setPlaying(false);
  controls.frame = timeline.valueAsNumber;
  sendControls();
});
element("reset").addEventListener("click", () => {
  [controls, shownParams] = [{ set: {}, frame: controls.frame }, ""];
  sendControls();
});

function connect() {
  const events = new EventSource("events");
  events.addEventListener("message", (event) => show(JSON.parse(event.data)));
  events.addEventListener("error", () => {
    events.close();
    element("status").textContent = "not connected; waiting for rts watch";
    element("lamp").className = "";
    // The next program starts afresh.
    [view, controls, shownParams] = [null, { set: {} }, ""];
    setPlaying(false);
    setTimeout(connect, 500);
  });
}

connect();
