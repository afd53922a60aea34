// A swatch before each colour that is written out. It opens the browser's picker, which writes into the script.

/** @import { DecorationSet, ViewUpdate } from "@codemirror/view" */
/** @import { Swatch } from "../types.js" */
/** @import { Desk } from "./desk.js" */
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, WidgetType } from "@codemirror/view";
import { make } from "../../../../src/preview/page/dom.js";

/** How long the text must rest before its colours are looked for, in milliseconds. */
const LULL = 150;

class Picker extends WidgetType {
  /** @param {string} hex */
  constructor(hex) {
    super();
    this.hex = hex;
  }

  /** @param {Picker} other */
  eq(other) {
    return this.hex === other.hex;
  }

  toDOM() {
    return make("input", { type: "color", className: "picker", value: this.hex, tabIndex: -1, ariaLabel: "Pick a colour" });
  }

  /** The element stays, or an open picker would close at its first change. @param {HTMLElement} input */
  updateDOM(input) {
    Object.assign(input, { value: this.hex });
    return true;
  }
}

/** @param {Desk} desk */
export function swatches(desk) {
  /** @type {import("@codemirror/state").StateEffectType<Swatch[]>} */
  const found = StateEffect.define();
  /** @param {Swatch} swatch */
  const widget = ({ range, hex }) => Decoration.widget({ widget: new Picker(hex), side: -1 }).range(range.from);
  /** @type {StateField<DecorationSet>} */
  const field = StateField.define({
    create: () => Decoration.none,
    update(old, { changes, effects }) {
      const news = effects.find((effect) => effect.is(found));
      return news ? Decoration.set(news.value.map(widget), true) : old.map(changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });

  const plugin = ViewPlugin.define((view) => {
    let timer = 0;
    const look = async () => {
      const { doc } = view.state;
      const all = await desk.ask(doc.toString(), (remote) => remote.swatches());
      if (all && view.state.doc === doc) view.dispatch({ effects: found.of(all) });
    };
    const lookSoon = () => {
      clearTimeout(timer);
      timer = window.setTimeout(look, LULL);
    };
    /** @param {HTMLInputElement} input */
    const write = async (input) => {
      const { doc } = view.state;
      const from = view.posAtDOM(input);
      const all = await desk.ask(doc.toString(), (remote) => remote.swatches());
      const range = all?.find(({ range }) => range.from === from)?.range;
      const hex = input.value;
      const insert = range && (await desk.ask(doc.toString(), (remote) => remote.spell(hex, doc.sliceString(from, range.to))));
      if (!insert || view.state.doc !== doc) return;
      view.dispatch({ changes: { ...range, insert } });
    };
    let writing = Promise.resolve();
    /** @param {Event} event */
    const hear = ({ target }) => {
      if (target instanceof HTMLInputElement && target.matches(".picker")) writing = writing.then(() => write(target));
    };
    view.dom.addEventListener("input", hear);
    lookSoon();
    return {
      /** @param {ViewUpdate} update */
      update: (update) => update.docChanged && lookSoon(),
      destroy() {
        clearTimeout(timer);
        view.dom.removeEventListener("input", hear);
      },
    };
  });
  return [field, plugin];
}
