// Completion and hover.

/** @import { CompletionContext, Completion } from "@codemirror/autocomplete" */
/** @import { HoverTooltipSource } from "@codemirror/view" */
/** @import { Completions, Outcome } from "../types.js" */
/** @import { Desk } from "./desk.js" */
import { autocompletion, snippet } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";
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

/** @param {Desk} desk @param {(text: string) => Outcome["values"]} valuesOf What the names of a text held when it ran. */
export function help(desk, valuesOf) {
  /** @param {CompletionContext} context */
  const complete = async (context) => {
    const isInWord = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*$/u) !== null;
    const bySign = !context.explicit && !isInWord;
    if (bySign && !context.matchBefore(/[."/]$/)) return null;
    const found = await desk.ask(context.state.doc.toString(), (remote) => remote.complete(context.pos, bySign));
    return found && { from: found.range.from, options: found.offers.map(completion), validFor: /^[\p{L}\p{N}_]*$/u };
  };
  /** @type {HoverTooltipSource} */
  const hover = async (view, offset) => {
    const text = view.state.doc.toString();
    const found = await desk.ask(text, (remote) => remote.hover(offset, valuesOf(text)));
    return found && { pos: found.range.from, end: found.range.to, create: () => ({ dom: laidOut(found.doc) }) };
  };
  return [autocompletion({ override: [complete], icons: false }), hoverTooltip(hover, { hideOnChange: true })];
}
