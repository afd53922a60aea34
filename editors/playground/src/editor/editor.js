// The editor, as the rest of the page uses it.

/** @import { Extension } from "@codemirror/state" */
/** @import { Diagnostic } from "@codemirror/lint" */
/** @import { Edit, Outcome, PlacedReport } from "../types.js" */
/** @import { Desk } from "./desk.js" */
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { forEachDiagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { make, prose } from "../../../../src/preview/page/dom.js";
import { help } from "./help.js";
import { rts } from "./language.js";
import { swatches } from "./swatches.js";

/** The moves of one control are undone together, unless so many milliseconds lie between two. */
const PAUSE = 1000;

/** The one edit that leads from a text to another, and leaves their common ends alone. @param {string} old @param {string} text */
function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let head = 0;
  while (head < most && old[head] === text[head]) head += 1;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}

export class Editor {
  #view;
  #desk;
  /** @type {Extension} */
  #extensions;
  /** The control that made the last edit, if one did. @type {string | null} */
  #control = null;
  /** The reports that are marked, and the text that they are of. */
  #marked = { reports: "", text: "" };
  /** That of the edit which is being made. @type {string | null} */
  #editing = null;
  text = "";

  /**
   * @param {HTMLElement} parent @param {Desk} desk
   * @param {{ onEdit: (control: string | null) => void, notify: (text: string) => void, valuesOf: (text: string) => Outcome["values"] }} page
   */
  constructor(parent, desk, { onEdit, notify, valuesOf }) {
    this.#desk = desk;
    this.notify = notify;
    /** @param {() => unknown} work */
    const command = (work) => () => Boolean(work());
    this.#extensions = [
      lineNumbers(),
      highlightActiveLine(),
      history({ newGroupDelay: PAUSE, joinToEvent: (_, isAdjacent) => isAdjacent || this.#control !== null }),
      indentOnInput(),
      indentUnit.of("    "),
      bracketMatching(),
      closeBrackets(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The script", tabindex: "0" }),
      rts,
      help(desk, valuesOf),
      swatches(desk),
      // Tab otherwise leaves the editor, as one who has only a keyboard needs it to.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Shift-Alt-f", run: command(() => this.format()) },
        { key: "Mod-s", run: command(() => this.format()) },
        { key: "Mod-.", run: () => this.#fixNearCursor() },
        ...[closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap].flat(),
      ]),
      EditorState.transactionExtender.of((transaction) => {
        if (!transaction.docChanged || !transaction.isUserEvent("input") || this.#control === null) return null;
        this.#control = null;
        return { annotations: isolateHistory.of("before") };
      }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        this.text = state.doc.toString();
        onEdit(this.#editing);
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  /** Shows another script, with a history of its own. @param {string} text */
  open(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.dispatch({ effects: EditorView.scrollIntoView(0) });
    this.text = this.#view.state.doc.toString();
    this.#control = null;
    this.#marked = { reports: "", text: "" };
  }

  /** @param {Edit[]} changes @param {string | null} control What makes them, if that goes on making more. */
  edit(changes, control = null) {
    const annotations = control === null ? isolateHistory.of("full") : control === this.#control ? [] : isolateHistory.of("before");
    this.#control = this.#editing = control;
    this.#view.dispatch({ changes, annotations });
    this.#editing = null;
  }

  /** @param {string} text */
  replace(text) {
    if (text !== this.text) this.edit([difference(this.text, text)]);
  }

  /** @param {string} line */
  append(line) {
    const end = this.text.length;
    this.edit([{ from: end, to: end, insert: `${end === 0 || this.text.endsWith("\n") ? "" : "\n"}${line}\n` }]);
    this.goTo(this.#view.state.doc.lines - 1);
  }

  /** It takes no focus, which would end the picture's keys and bring up a phone's keyboard. @param {number} line From 1. */
  goTo(line) {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    const anchor = from + text.length - text.trimStart().length;
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  }

  undo = () => undo(this.#view);
  redo = () => redo(this.#view);
  focus = () => this.#view.focus();

  async format() {
    const { text } = this;
    const formatted = await this.#desk.ask(text, (remote) => remote.format());
    if (formatted === null) this.notify("A script with a mistake of syntax cannot be formatted.");
    else if (this.text === text) this.replace(formatted);
  }

  /** Marks reports, if they are of the text as it is now. @param {string} text @param {PlacedReport[]} reports */
  mark(text, reports) {
    const key = JSON.stringify(reports);
    if (text !== this.text || (key === this.#marked.reports && text === this.#marked.text)) return;
    this.#marked = { reports: key, text };
    /** @param {PlacedReport} report @returns {Diagnostic[]} */
    const diagnostic = ({ range, isError, message, help, fix }) => {
      if (!range) return [];
      const renderMessage = () => make("div", { className: "doc" }, ...[message, help].map((line) => make("p", {}, ...prose(line))));
      const actions = fix ? [{ name: fix.title.replaceAll("`", ""), apply: () => this.fix(text, fix.edit) }] : [];
      return [{ ...range, severity: isError ? "error" : "warning", message, renderMessage, actions }];
    };
    this.#view.dispatch(setDiagnostics(this.#view.state, reports.flatMap(diagnostic)));
  }

  /** @param {string} text That which the edit was made for. @param {Edit} edit */
  fix(text, edit) {
    if (text === this.text) this.edit([edit]);
  }

  #fixNearCursor() {
    const { state } = this.#view;
    /** @type {{ distance: number, apply: () => void }[]} */
    const fixes = [];
    forEachDiagnostic(state, ({ actions }, from, to) => {
      const distance = Math.abs(from - state.selection.main.head);
      fixes.push(...(actions ?? []).map((action) => ({ distance, apply: () => action.apply(this.#view, from, to) })));
    });
    fixes.sort((a, b) => a.distance - b.distance)[0]?.apply();
    return true;
  }
}
