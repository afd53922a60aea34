// What the mouse, fingers and keys mean on the picture.

/** @import { Pair } from "./types.js" */

/**
 * Distances are in pixels of the screen, to the right and down.
 * @typedef {object} Gestures
 * @property {(step: Pair) => void} drag
 * @property {(step: Pair) => void} slide A drag with Shift, another button or two fingers.
 * @property {(factor: number) => boolean} zoom Below 1 it goes nearer. Gives whether it was of use.
 * @property {(point: Pair) => void} tap In the window.
 * @property {(direction: Pair, isShifted: boolean) => void} arrow
 * @property {() => void} enter
 * @property {() => void} escape
 */

/** A press that moves less than this is a tap. */
const SLACK = 4;
const KEY_ZOOM = 1.15;
/** @type {Record<string, Pair | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Pair} a @param {Pair} b */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {HTMLElement} element @param {Gestures} gestures */
function followPointers(element, gestures) {
  /** @type {Map<number, Pair>} */
  const pointers = new Map();
  let isTap = false;
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    isTap = pointers.size === 1 && event.button === 0;
  });
  element.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    /** @type {Pair} */
    const to = [event.clientX, event.clientY];
    if (!from || (isTap && distance(from, to) < SLACK)) return;
    isTap = false;
    pointers.set(event.pointerId, to);
    const [right, down] = [to[0] - from[0], to[1] - from[1]];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      gestures.zoom(Math.max(distance(from, other), 1) / Math.max(distance(to, other), 1));
      gestures.slide([right / 2, down / 2]);
    } else if (event.shiftKey || event.buttons > 1) {
      gestures.slide([right, down]);
    } else {
      gestures.drag([right, down]);
    }
  });
  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && isTap) gestures.tap([event.clientX, event.clientY]);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** @param {KeyboardEvent} event @param {Gestures} gestures @returns {boolean} Whether the key means anything. */
function press({ key, shiftKey }, gestures) {
  const direction = ARROWS[key];
  if (direction) gestures.arrow(direction, shiftKey);
  else if (key === "+" || key === "=") gestures.zoom(1 / KEY_ZOOM);
  else if (key === "-") gestures.zoom(KEY_ZOOM);
  else if (key === "Enter" || key === " ") gestures.enter();
  else if (key === "Escape") gestures.escape();
  else return false;
  return true;
}

/** @param {HTMLElement} element @param {Gestures} gestures */
export function listen(element, gestures) {
  followPointers(element, gestures);
  element.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event, gestures)) event.preventDefault();
  });
  /** @param {WheelEvent} event */
  const roll = (event) => {
    // Some wheels count lines. A pinch on a touchpad comes as small steps, with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 8 : 1);
    if (gestures.zoom(Math.exp(Math.max(-200, Math.min(200, pixels)) / 800))) event.preventDefault();
  };
  element.addEventListener("wheel", roll, { passive: false });
}
