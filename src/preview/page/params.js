// A control for each `param`. A control stays for as long as its name and its kind do, and so keeps the focus and a drag.

/** @import { Color, Form, Menu, Param, Send, Slider } from "./types.js" */
import { make, offer, onPress, part, write } from "./dom.js";

/**
 * @typedef {object} Inputs
 * @property {HTMLElement} main The one that the label names.
 * @property {HTMLElement[]} all
 * @property {(param: Param) => void} show
 */
/** @typedef {(name: string, set: (text: string) => void) => Inputs} Maker */

/**
 * Keeps what is being typed into a box from being written over. Escape gives it up.
 * @param {HTMLInputElement} box @param {(typed: string) => void} commit
 */
function typeInto(box, commit) {
  let isTyping = false;
  let known = "";
  const restore = () => {
    isTyping = false;
    if (box.value !== known) box.value = known;
  };
  box.addEventListener("input", () => (isTyping = true));
  box.addEventListener("change", () => {
    isTyping = false;
    if (box.type === "number" && box.value === "") return restore();
    known = box.value;
    commit(known);
  });
  box.addEventListener("blur", restore);
  box.addEventListener("keydown", ({ key }) => key === "Escape" && restore());
  return (/** @type {string} */ text) => {
    known = text;
    if (!isTyping) restore();
  };
}

/** @type {Maker} */
function slider(name, set) {
  const range = make("input", { type: "range" });
  const box = make("input", { type: "number", step: "any", ariaLabel: `${name}, exactly` });
  const unit = make("span", { className: "faint" });
  const showInBox = typeInto(box, (typed) => set(`${Number(typed)}${unit.textContent}`));
  let track = {};
  // A track that changed under the pointer would run away from it, so it waits until that lets go.
  let isHeld = false;
  const letGo = () => {
    isHeld = false;
    Object.assign(range, track);
  };
  const slide = () => {
    track = { ...track, value: range.value };
    showInBox(range.value);
    set(range.value + unit.textContent);
  };
  range.addEventListener("input", slide);
  range.addEventListener("pointerdown", () => (isHeld = true));
  for (const name of ["pointerup", "pointercancel", "blur"]) range.addEventListener(name, letGo);
  // The box takes any number, and would step by 1.
  box.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    range.stepUp(event.key === "ArrowUp" ? 1 : -1);
    slide();
  });
  /** @param {Param} param */
  const show = ({ form, text }) => {
    const { min, max, step, unit: ownUnit } = /** @type {Slider} */ (form);
    const value = String(parseFloat(text));
    track = { min, max, step, value };
    if (!isHeld) letGo();
    write(unit, ownUnit);
    showInBox(value);
  };
  return { main: range, all: [make("span", { className: "exact" }, box, unit), range], show };
}

/** @type {Maker} */
function toggle(_, set) {
  const input = make("input", { type: "checkbox", role: "switch" });
  input.addEventListener("change", () => set(String(input.checked)));
  return { main: input, all: [input], show: ({ text }) => (input.checked = text === "true") };
}

/** @type {Maker} */
function menu(_, set) {
  const select = make("select");
  select.addEventListener("change", () => set(select.value));
  /** @param {Param} param */
  const show = ({ form, text }) => {
    const { choices } = /** @type {Menu} */ (form);
    offer(select, choices);
    if (select.value !== text) select.value = text;
  };
  return { main: select, all: [select], show };
}

/** @type {Maker} */
function textBox(_, set) {
  const box = make("input", { type: "text", spellcheck: false, autocomplete: "off" });
  const showInBox = typeInto(box, set);
  /** @param {Param} param */
  const show = ({ form, text }) => {
    box.readOnly = form.kind === "fixed";
    showInBox(text);
  };
  return { main: box, all: [box], show };
}

/** @type {Maker} */
function color(name, set) {
  const picker = make("input", { type: "color" });
  const box = textBox(name, set);
  box.main.ariaLabel = `${name}, as text`;
  picker.addEventListener("input", () => set(picker.value));
  /** @param {Param} param */
  const show = (param) => {
    const swatch = /^#[0-9a-f]{6}$/.test(param.text) ? param.text : /** @type {Color} */ (param.form).swatch;
    if (picker.value !== swatch) picker.value = swatch;
    box.show(param);
  };
  return { main: picker, all: [picker, box.main], show };
}

/** @type {Record<Form["kind"], Maker>} */
const MAKERS = { slider, switch: toggle, menu, color, text: textBox, fixed: textBox };

/** @param {Param} param @param {Send} send @param {() => void} onTouch */
function makeRow({ name, form }, send, onTouch) {
  const inputs = MAKERS[form.kind](name, (text) => {
    onTouch();
    send({ set: [name, text] });
  });
  inputs.main.id = `rts-param-${form.kind}-${name}`;
  const reset = make("button", { className: "icon reset", ariaLabel: `Reset ${name}` }, "↺");
  onPress(reset, () => {
    inputs.main.focus();
    send({ reset: name });
  });
  const refusal = make("p", { className: "refusal", role: "status" });
  const label = make("label", { htmlFor: inputs.main.id }, name);
  const element = make("div", { className: "row" }, label, reset, ...inputs.all, refusal);
  /** @param {Param} param @param {boolean} isKnown Whether the state has heard of all that was done to it. */
  const show = (param, isKnown) => {
    element.classList.toggle("changed", param.isChanged);
    reset.hidden = !param.isTuned;
    reset.title = `Reset to ${param.default}`;
    write(
      refusal,
      param.isRefused
        ? `That does not fit. Write it as in ${form.kind === "color" ? "#ff8800 or [1, 0.25, 0]" : param.default}.`
        : "",
    );
    if (isKnown) inputs.show(param);
  };
  return { element, show };
}

/** @param {HTMLElement} root @param {Send} send */
export function mountParams(root, send) {
  const list = part(root, "params", HTMLElement);
  /** @type {Map<string, ReturnType<typeof makeRow>>} */
  let rows = new Map();
  let touched = "";

  /** @param {Param[]} params @param {boolean} isCurrent */
  return (params, isCurrent) => {
    const focused = document.activeElement;
    const old = rows;
    rows = new Map();
    for (const param of params) {
      const key = `${param.form.kind} ${param.name}`;
      const row = old.get(key) ?? makeRow(param, send, () => (touched = key));
      row.show(param, isCurrent || touched !== key);
      rows.set(key, row);
    }
    for (const [key, { element }] of old) if (!rows.has(key)) element.remove();
    [...rows.values()].forEach(({ element }, index) => {
      if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
    });
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus();
    part(root, "parameters", HTMLElement).hidden = params.length === 0;
  };
}
