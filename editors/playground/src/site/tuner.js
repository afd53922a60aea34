// Turns the controls of `param`s into edits of the script.

/** @import { Desk } from "../editor/desk.js" */
/** @import { Editor } from "../editor/editor.js" */

export class Tuner {
  /** Those that the script has no line for, as `--set` takes them. @type {Map<string, string>} */
  tuned = new Map();
  /** The latest value of each that has yet to be written. @type {Map<string, { text: string, isString: boolean }>} */
  #waiting = new Map();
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

  /** @param {string} name @param {string} text @param {boolean} isString */
  set(name, text, isString) {
    const wasIdle = this.isIdle;
    this.#waiting.set(name, { text, isString });
    if (wasIdle) this.#writeAll();
  }

  /** @param {string} name */
  reset(name) {
    this.tuned.delete(name);
    this.#page.onChange();
  }

  /** For another script. */
  forget() {
    this.tuned.clear();
    this.#waiting.clear();
  }

  async #writeAll() {
    for (let next; (next = this.#waiting.entries().next().value); ) {
      const [name, value] = next;
      const script = this.#editor.text;
      const typed = value.isString ? `"${value.text}"` : value.text;
      const rewrite = await this.#desk.ask(script, async (remote) => remote.setParam(name, typed));
      // The edit has places in a text that is gone, so it is worked out again.
      if (script !== this.#editor.text) continue;
      if (this.#waiting.get(name) === value) this.#waiting.delete(name);
      if (rewrite === "elsewhere") this.tuned.set(name, value.text);
      else if (rewrite && rewrite !== "malformed") this.#editor.edit([rewrite], `param ${name}`);
      else this.#page.notify(`That cannot be written as the value of ${name}.`);
      this.#page.onChange();
    }
  }
}
