// The preview: a picture and its controls. It draws the states that it is given and sends what the user does, and knows
// nothing of where either goes.

/** @import { Controls, Send, State, View } from "./types.js" */
import { enable, offer, onPress, part, write } from "./dom.js";
import { LAYOUT } from "./layout.js";
import { mountParams } from "./params.js";
import { mountReports } from "./reports.js";
import { mountStage } from "./stage.js";

/** How long the answer to a copy stays, in milliseconds. */
const NOTICE = 2000;

/** @param {HTMLElement} root @param {Send} send */
function mountTimeline(root, send) {
  const scrubber = part(root, "scrubber", HTMLInputElement);
  const play = part(root, "play", HTMLButtonElement);
  let isPlaying = false;
  scrubber.addEventListener("input", () => send({ frame: scrubber.valueAsNumber }));
  onPress(play, () => send({ play: !isPlaying }));

  /** @param {Controls["film"]} film @param {boolean} isCurrent */
  return (film, isCurrent) => {
    part(root, "timeline", HTMLElement).hidden = !film;
    if (!film) return;
    isPlaying = film.isPlaying;
    scrubber.max = String(film.frames - 1);
    if (isCurrent) scrubber.valueAsNumber = film.frame;
    write(play, isPlaying ? "Pause" : "Play");
    write(part(root, "clock", HTMLElement), `${film.frame} of ${film.frames}, ${(film.frame / film.fps).toFixed(2)} s`);
  };
}

/** @param {HTMLElement} root @param {Send} send */
function mountMethodAndCamera(root, send) {
  const method = part(root, "method", HTMLSelectElement);
  method.addEventListener("change", () => send({ method: method.value }));
  // A reset button goes once it has been pressed, so it hands the focus on.
  onPress(part(root, "reset-method", HTMLElement), () => {
    method.focus();
    send("resetMethod");
  });
  onPress(part(root, "reset-camera", HTMLElement), () => {
    part(root, "picture", HTMLElement).focus();
    send("resetCamera");
  });

  /** @param {Controls} controls @param {boolean} isCurrent */
  return (controls, isCurrent) => {
    offer(method, controls.methods);
    if (isCurrent && method.value !== controls.method) method.value = controls.method;
    write(part(root, "camera", HTMLElement), controls.camera);
    part(root, "method-row", HTMLElement).classList.toggle("changed", controls.isMethodChanged);
    part(root, "camera-row", HTMLElement).classList.toggle("changed", controls.isCameraChanged);
  };
}

/** @param {HTMLElement} root */
function mountCopying(root) {
  const notice = part(root, "copied", HTMLElement);
  /** @type {Record<string, string | null | undefined>} */
  let texts = {};
  let timer = 0;
  /** @param {string} text */
  const copy = async (text) => {
    try {
      await navigator.clipboard.writeText(text);
      write(notice, "Copied");
    } catch {
      write(notice, "The browser would not copy");
    }
    clearTimeout(timer);
    timer = window.setTimeout(() => write(notice, ""), NOTICE);
  };
  const buttons = ["params", "camera", "command"].map((name) => {
    const button = part(root, `copy-${name}`, HTMLElement);
    onPress(button, () => copy(texts[name] ?? ""));
    return { name, button };
  });

  /** @param {State} state */
  return ({ controls, command }) => {
    texts = { params: controls?.lines, camera: controls?.camera, command };
    for (const { name, button } of buttons) {
      enable(button, Boolean(texts[name]));
      button.title = texts[name] ?? "";
    }
  };
}

/** @param {HTMLElement} root @param {State} state */
function showHeader(root, { title, status, hasErrors, isBusy, progress, controls }) {
  const isPlaying = controls?.film?.isPlaying ?? false;
  const isRendering = !hasErrors && !isPlaying && (isBusy || progress < 1);
  write(part(root, "title", HTMLElement), title);
  write(part(root, "status", HTMLElement), isPlaying ? "playing" : isRendering ? "rendering" : status);
  part(root, "lamp", HTMLElement).dataset.mood = hasErrors ? "bad" : isRendering || isPlaying ? "busy" : "good";
  part(root, "progress", HTMLProgressElement).value = isRendering ? progress : 0;
}

/**
 * Fills an element with a preview. It needs `view.css`.
 * @param {HTMLElement} root @param {Send} deliver
 * @returns {View}
 */
export function mount(root, deliver) {
  /** @type {Send} */
  const send = (request) => {
    root.ariaBusy = "true";
    deliver(request);
  };
  root.classList.add("preview");
  root.innerHTML = LAYOUT;
  const stage = mountStage(root, send);
  const showParams = mountParams(root, send);
  const showTimeline = mountTimeline(root, send);
  const showMethodAndCamera = mountMethodAndCamera(root, send);
  const showReports = mountReports(root, send);
  const showCopying = mountCopying(root);
  const tuners = part(root, "tuners", HTMLFieldSetElement);
  const resetAll = part(root, "reset-all", HTMLElement);
  onPress(resetAll, () => send("resetAll"));
  /** What had the focus when the controls were suspended. @type {Element | null} */
  let focused = null;

  return {
    draw: stage.draw,
    show(state, isCurrent) {
      const { controls } = state;
      root.ariaBusy = String(state.isBusy || !isCurrent);
      tuners.disabled = !controls;
      showHeader(root, state);
      showReports(state);
      showCopying(state);
      stage.show(state, isCurrent);
      showParams(controls?.params ?? [], isCurrent);
      showTimeline(controls?.film ?? null, isCurrent);
      if (controls) showMethodAndCamera(controls, isCurrent);
      enable(resetAll, tuners.querySelector(".changed") !== null);
      if (focused instanceof HTMLElement && !root.contains(document.activeElement)) focused.focus();
      if (controls) focused = null;
    },
    suspend(reason) {
      if (tuners.contains(document.activeElement)) focused = document.activeElement;
      tuners.disabled = true;
      enable(resetAll, false);
      write(part(root, "status", HTMLElement), reason);
      part(root, "lamp", HTMLElement).dataset.mood = "";
      part(root, "progress", HTMLProgressElement).value = 0;
      stage.hidePicked();
    },
  };
}
