// The playground: an editor, and the preview page's view, fed by workers.

/** @import { Request, State } from "../../../src/preview/page/types.js" */
/** @import { Edit, PlacedReport } from "./types.js" */
/** @import { Device } from "./render/painting.js" */
import { download, onPress, part } from "../../../src/preview/page/dom.js";
import { mount } from "../../../src/preview/page/view.js";
import STARTER from "../../../examples/starter.rts";
import { Desk } from "./editor/desk.js";
import { Editor } from "./editor/editor.js";
import { Projector } from "./render/film.js";
import { hasWebGpu } from "./render/painting.js";
import { Renderer } from "./render/renderer.js";
import { exampleDraft, mountDialogs } from "./site/dialogs.js";
import { newDraft } from "./site/drafts.js";
import { listFiles, listenForFiles } from "./site/dropping.js";
import { takeLink } from "./site/links.js";
import { Tuner } from "./site/tuner.js";
import { Workspace } from "./site/workspace.js";

/** How long a notice stays, in milliseconds. */
const NOTICE = 7000;
/** A mistake is shown once the typing has paused for so long. Every half-typed word is one. */
const PAUSE = 450;
/** What the engine calls the script in the editor. */
const MAIN = "script";
/** Two of the starter's comments tell how to use the command. */
const WELCOME = STARTER.replace(/.*/, "// Change a number, and the picture follows. Point at a word for help.").replace(/`--set.*/, "it has a slider");

const root = document.body;
const query = new URLSearchParams(location.search);
const device = part(root, "device", HTMLSelectElement);
const view = mount(part(root, "view", HTMLElement), hear);

const renderer = new Renderer({
  draw: (png) => view.draw(png).catch(() => notify("The picture is too large for this browser to show.")),
  onChange: show,
  onSteered(job, edits) {
    if (!edits) return notify("An import places that setting, so change it there.");
    if (edits.length === 0) return;
    const isFormula = (/** @type {Edit} */ { from, to }) => /^[^"]*\b\p{L}/u.test(job.text.slice(from, to));
    if (edits.some(isFormula)) notify("Numbers have taken the place of a formula. “Undo” brings it back.");
    editor.edit(edits, "view");
  },
  onPicked: ({ shape }) => shape?.file === MAIN && editor.goTo(shape.line),
});
const projector = new Projector(renderer, render);
const desk = new Desk();
const editor = new Editor(part(root, "editor", HTMLElement), desk, {
  notify,
  onEdit(control) {
    if (control === null) {
      renderer.forgetSteering();
      tuner.hearOfTyping();
    }
    workspace.hearOfEdit();
    clearTimeout(typingTimer);
    typingTimer = window.setTimeout(() => {
      typingTimer = 0;
      show();
    }, PAUSE);
    render();
  },
  valuesOf: (text) => (renderer.last?.job.text === text ? renderer.last.outcome.values : []),
});
const tuner = new Tuner(editor, desk, { onChange: render, notify });
const workspace = new Workspace(editor, desk, {
  notify,
  onFiles: showFiles,
  onOpen() {
    renderer.forget();
    tuner.forget();
    projector.hold(0);
    showFiles();
  },
});

/** It runs while the user types. */
let typingTimer = 0;
let showsMistakes = false;
let noticeTimer = 0;

/** @param {string} text */
function notify(text) {
  const notice = part(root, "notice", HTMLElement);
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => (notice.textContent = ""), NOTICE);
}

/** @param {() => Promise<unknown>} work */
function attempt(work) {
  return work().catch((error) => notify(error.message));
}

/** A limit that the address gives, as in `?side=400`. @param {string} name */
function limit(name) {
  const value = Number(query.get(name));
  return Number.isInteger(value) && value >= 1 ? Math.min(value, 65_535) : null;
}

function render() {
  const { text } = editor;
  const { frame, frameSeconds } = projector;
  const job = { text, files: workspace.files, tuned: [...tuner.tuned], frame, side: limit("side"), samples: limit("samples") };
  renderer.want(job, /** @type {Device} */ (device.value), frameSeconds);
  show();
}

function showFiles() {
  listFiles(root, workspace.files, (file) => attempt(() => workspace.remove(file)));
  render();
}

function params() {
  const isStale = !renderer.last?.outcome.scene;
  return renderer.scene?.controls.params.map((param) => tuner.shown(param, isStale)) ?? [];
}

/** @param {PlacedReport[]} reports @returns {State} */
function state(reports) {
  const { scene, credit } = renderer;
  const { name } = workspace.draft;
  const mistakes = reports.filter((report) => report.isError).length;
  const film = scene?.controls.film && { ...scene.controls.film, isPlaying: projector.frameSeconds !== null };
  const pictureName = `${name}${film ? `-${String(film.frame).padStart(4, "0")}` : ""}.png`;
  return {
    title: name,
    status: mistakes ? `${mistakes} ${mistakes === 1 ? "mistake" : "mistakes"}` : `${scene?.width}x${scene?.height} ${credit}`,
    isBusy: !renderer.isCurrent || !tuner.isIdle,
    hasErrors: mistakes > 0,
    progress: renderer.progress,
    reports,
    printed: renderer.last?.outcome.printed ?? [],
    picture: scene && { width: scene.width, height: scene.height, name: pictureName },
    picked: renderer.picked,
    controls: scene && { ...scene.controls, params: params(), film: film ?? null },
    command: null,
  };
}

function show() {
  const isEarly = typingTimer !== 0 && !showsMistakes && renderer.reports.some((report) => report.isError);
  const reports = isEarly ? [] : renderer.reports;
  const current = state(reports);
  showsMistakes = current.hasErrors;
  document.title = `${current.title} – rts playground`;
  view.show(current, !current.isBusy);
  if (renderer.last) editor.mark(renderer.last.job.text, reports);
}

/** @param {Request} request */
function hear(request) {
  if (typeof request === "string") {
    // The camera and the method are the script's own here, so there is nothing to go back to.
  } else if ("set" in request) {
    const [name, text] = request.set;
    const param = params().find((param) => param.name === name);
    if (param) tuner.set(param, text);
  } else if ("reset" in request) {
    tuner.reset(request.reset);
  } else if ("frame" in request) {
    projector.hold(request.frame);
  } else if ("play" in request) {
    if (request.play) projector.play();
    else projector.hold();
  } else if ("pick" in request) {
    renderer.pick(request.pick);
  } else if ("fix" in request) {
    editor.fix(renderer.last?.job.text ?? "", request.fix);
    part(root, "picture", HTMLElement).focus();
  } else {
    renderer.steer(request);
  }
}

/** Gives whether the address asked for anything. */
async function followLink() {
  const link = await takeLink();
  if (link) await workspace.open("example" in link ? await exampleDraft(link.example) : workspace.drafts.receive(link));
  return link !== null;
}

/** The box that has typing of its own to undo. @type {EventTarget | null} */
let halfTyped = null;

/** The editor has these keys itself. A slider or an orbit is undone where the focus is. @param {KeyboardEvent} event */
function undoAnywhere(event) {
  const isTyping = event.target === halfTyped || (event.target instanceof Element && event.target.matches("dialog *"));
  const key = event.key.toLowerCase();
  if (event.defaultPrevented || isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) editor.redo();
  else editor.undo();
}

part(root, "size", HTMLElement).before(device);
device.hidden = !hasWebGpu;
device.value = [...device.options].find(({ value }) => value === query.get("device"))?.value ?? "auto";
device.addEventListener("change", render);
onPress(part(root, "undo", HTMLElement), editor.undo);
onPress(part(root, "redo", HTMLElement), editor.redo);
onPress(part(root, "format", HTMLElement), () => editor.format());
onPress(part(root, "download", HTMLElement), () => download(new Blob([editor.text]), `${workspace.draft.name}.rts`));
const controls = part(root, "show-controls", HTMLElement);
onPress(controls, () => (controls.ariaPressed = String(root.classList.toggle("tuning"))));
mountDialogs(root, workspace, attempt, show);
listenForFiles(root, (files) => attempt(async () => workspace.add(await files)));
addEventListener("keydown", undoAnywhere);
addEventListener("beforeinput", ({ target }) => (halfTyped = target));
addEventListener("change", () => (halfTyped = null));
addEventListener("hashchange", () => attempt(followLink));
attempt(async () => (await attempt(followLink)) || workspace.open(workspace.drafts.last() ?? newDraft("scene", WELCOME)));
