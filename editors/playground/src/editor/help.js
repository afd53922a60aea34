// Completion and hover.

/** @import { CompletionContext, Completion } from "@codemirror/autocomplete" */
/** @import { EditorView } from "@codemirror/view" */
/** @import { Completions, Outcome } from "../types.js" */
/** @import { Desk } from "./desk.js" */
import { autocompletion, closeCompletion, selectedCompletion, snippet } from "@codemirror/autocomplete";
import { Prec } from "@codemirror/state";
import { hoverTooltip, keymap } from "@codemirror/view";
import { make, prose } from "../../../../src/preview/page/dom.js";

/** The little Markdown that `ide` writes. It quotes the script, so none of it becomes HTML. @param {string} markdown */
function laidOut(markdown) {
  /** @param {string} text */
  const paragraphs = (text) => text.split(/\n\n+|\n(?=- )/).filter((one) => one.trim());
  /** @param {string} piece @param {number} index @returns {HTMLElement[]} */
  const blocksOf = (piece, index) => {
    if (index % 2) return [make("pre", {}, piece.replace(/^\n|\n$/g, ""))];
    return paragraphs(piece).map((paragraph) => make("p", {}, ...prose(paragraph.trim().replace(/^- /, ""))));
  };
  return make("div", { className: "doc" }, ...markdown.split(/^```.*$/m).flatMap(blocksOf));
}

/** CodeMirror wants braces round every place, has no choices, and goes by the numbers even for `$0`. @param {string} template */
function inOwnDialect(template) {
  return template
    .replace(/\$\{(\d+)\|([^,|]*)[^|]*\|\}/g, "${$1:$2}")
    .replaceAll("$0", "$99")
    .replace(/\$(\d+)/g, "${$1}");
}

/** @param {Completions["offers"][number]} offer @returns {Completion} */
function completion({ label, icon, detail, doc, plain, snippet: template, tier }) {
  const apply = template ? snippet(inOwnDialect(template)) : plain;
  return { label, type: icon, detail, apply, boost: -tier, info: doc ? () => laidOut(doc) : undefined };
}

/** Enter ends the line, if all that the offer would write is there already. @param {EditorView} view */
function closeIfTyped(view) {
  const text = selectedCompletion(view.state)?.apply;
  const { head } = view.state.selection.main;
  if (typeof text === "string" && view.state.sliceDoc(head - text.length, head) === text) closeCompletion(view);
  return false;
}

/** @param {Desk} desk @param {(text: string) => Outcome["values"]} valuesOf What the names of a text held when it ran. */
export function help(desk, valuesOf) {
  /** @param {CompletionContext} context */
  const complete = async (context) => {
    const isInWord = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*$/u) !== null;
    const bySign = !context.explicit && !isInWord;
    if (bySign && !context.matchBefore(/[."/]$/)) return null;
    const found = await desk.ask(context.state.doc.toString(), (remote) => remote.complete(context.pos, bySign));
    if (!found) return null;
    const { from, to } = found.range;
    if (to === context.pos) return { from, options: found.offers.map(completion), validFor: /^[\p{L}\p{N}_]*$/u };
    // An offer replaces the rest of the word too, by which CodeMirror would also sift.
    const typed = context.state.sliceDoc(from, context.pos).toLowerCase();
    const offers = found.offers.filter(({ label }) => label.toLowerCase().startsWith(typed));
    return { from, to, options: offers.map(completion), filter: false };
  };
  /** @param {EditorView} view @param {number} offset */
  const hover = async (view, offset) => {
    const text = view.state.doc.toString();
    const found = await desk.ask(text, (remote) => remote.hover(offset, valuesOf(text)));
    return found && { pos: found.range.from, end: found.range.to, create: () => ({ dom: laidOut(found.doc) }) };
  };
  const enter = Prec.highest(keymap.of([{ key: "Enter", run: closeIfTyped }]));
  return [enter, autocompletion({ override: [complete], icons: false }), hoverTooltip(hover, { hideOnChange: true })];
}
