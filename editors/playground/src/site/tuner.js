// Turns the controls of `param`s into edits of the script.

/** @import { Param, Slider } from "../../../../src/preview/page/types.js" */
/** @import { Desk } from "../editor/desk.js" */
/** @import { Editor } from "../editor/editor.js" */

/** A default outside its range would be a mistake. @param {string} text @param {Slider} slider */
function clamped(text, { min, max, unit }) {
  const value = parseFloat(text);
  return value < min ? min + unit : value > max ? max + unit : text;
}

export class Tuner {
  /** Those that the script has no line for, as `--set` takes them. @type {Map<string, string>} */
  tuned = new Map();
  /** The latest value of each that has yet to be written. @type {Map<string, { text: string, isString: boolean }>} */
  #waiting = new Map();
  /** Each that has been moved since the user last typed: as it was before that, with its latest text. @type {Map<string, Param>} */
  #moved = new Map();
  #editor;
  #desk;
  #page;

  /** @param {Editor} editor @param {Desk} desk @param {{ onChange: () => void, notify: (text: string) => void }} page */
  constructor(editor, desk, page) {
    this.#editor = editor;
    this.#desk = desk;
    this.#page = page;
  }

  get isIdle() {
    return this.#waiting.size === 0;
  }

  /** @param {Param} param As {@link shown} gives it. @param {string} wanted */
  set(param, wanted) {
    const { name, form, isString } = param;
    if (isString && wanted.includes('"')) {
      this.#page.notify("A string cannot hold a quotation mark.");
      return this.#page.onChange();
    }
    const text = form.kind === "slider" && form.hasRange ? clamped(wanted, form) : wanted;
    const wasIdle = this.isIdle;
    this.#moved.set(name, { ...param, text });
    this.#waiting.set(name, { text, isString });
    if (wasIdle) this.#writeAll();
  }

  /**
   * A slider with no range keeps its ends while it is moved, or they would follow it.
   * @param {Param} param @param {boolean} isStale Whether it is of an earlier text, since the latest has a mistake.
   * @returns {Param}
   */
  shown(param, isStale) {
    const moved = this.#moved.get(param.name);
    if (!moved) return param;
    const text = isStale ? moved.text : param.text;
    if (moved.form.kind !== "slider" || moved.form.hasRange) return { ...param, text };
    const { min, max } = moved.form;
    const value = parseFloat(text);
    return { ...param, text, form: { ...moved.form, min: Math.min(min, value), max: Math.max(max, value) } };
  }

  /** The text may now say anything. */
  hearOfTyping() {
    this.#moved.clear();
  }

  /** @param {string} name */
  reset(name) {
    this.tuned.delete(name);
    this.#moved.delete(name);
    this.#page.onChange();
  }

  /** For another script. */
  forget() {
    this.tuned.clear();
    this.#waiting.clear();
    this.#moved.clear();
  }

  async #writeAll() {
    for (let next; (next = this.#waiting.entries().next().value); ) {
      const [name, value] = next;
      const script = this.#editor.text;
      const typed = value.isString ? `"${value.text}"` : value.text;
      const rewrite = await this.#desk.ask(script, async (remote) => remote.setParam(name, typed));
      // The edit has places in a text that is gone, so it is worked out again.
      if (script !== this.#editor.text || !this.#waiting.has(name)) continue;
      if (this.#waiting.get(name) === value) this.#waiting.delete(name);
      if (rewrite === "elsewhere") this.tuned.set(name, value.text);
      else if (rewrite && rewrite !== "malformed") this.#editor.edit([rewrite], `param ${name}`);
      else this.#page.notify(`That cannot be written as the value of ${name}.`);
      this.#page.onChange();
    }
  }
}
