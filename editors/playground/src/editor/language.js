// Highlighting and indentation. The patterns are those of the VS Code extension, whose lists of words are generated.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import grammar from "../../../vscode/rts.tmLanguage.json";

/** CodeMirror's name for each of TextMate's that has a colour. */
const STYLES = Object.entries({
  comment: "comment",
  string: "string",
  constant: "number",
  "support.constant": "number",
  "keyword.control": "keyword",
  storage: "keyword",
  "support.type": "typeName",
  "support.function": "labelName",
  "variable.other.property": "propertyName",
});

// JavaScript's own `\w` and `\b` know only ASCII, and a name may have the letters of any script.
const LETTER = "\\p{XID_Continue}";
const EDGE = `(?:(?<=${LETTER})(?!${LETTER})|(?<!${LETTER})(?=${LETTER}))`;

/** From Oniguruma's dialect. It is matched in the whole line, since some patterns look behind. @param {string} pattern */
function compile(pattern) {
  const bare = pattern.replace(/\(\?#\w+\)/g, "");
  return new RegExp(bare.replaceAll("\\h", "[\\da-fA-F]").replaceAll("\\w", LETTER).replaceAll("\\b", EDGE), "uy");
}

const RULES = grammar.patterns.map(({ name, match, begin, end }) => ({
  style: STYLES.find(([scope]) => name.startsWith(scope))?.[1] ?? null,
  start: compile(match ?? begin ?? ""),
  end: end ? compile(`.*?(?:${end})`) : null,
}));

/** @param {import("@codemirror/language").StringStream} stream @param {RegExp} pattern */
function eat(stream, pattern) {
  pattern.lastIndex = stream.pos;
  const isFound = pattern.test(stream.string);
  if (isFound) stream.pos = pattern.lastIndex;
  return isFound;
}

/** @typedef {{ open: (typeof RULES)[number] | null, indents: number[] }} Place Each open bracket has its line's indentation. */

const language = StreamLanguage.define({
  name: "rts",
  /** @returns {Place} */
  startState: () => ({ open: null, indents: [] }),
  /** @param {Place} place */
  token(stream, place) {
    const rule = place.open ?? RULES.find(({ start }) => eat(stream, start));
    if (!rule) {
      const sign = stream.next() ?? "";
      if ("([{".includes(sign)) place.indents.push(stream.indentation());
      if (")]}".includes(sign)) place.indents.pop();
      return null;
    }
    place.open = rule.end && !eat(stream, rule.end) ? rule : null;
    if (place.open) stream.skipToEnd();
    return rule.style;
  },
  /** @param {Place} place */
  indent({ indents }, after, { unit }) {
    const outer = indents.at(-1);
    return outer === undefined ? 0 : outer + (/^\s*[)\]}]/.test(after) ? 0 : unit);
  },
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[)\]}]$/,
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.string, class: "code-string" },
  { tag: tags.number, class: "code-number" },
  { tag: tags.keyword, class: "code-keyword" },
  { tag: tags.typeName, class: "code-kind" },
  { tag: tags.labelName, class: "code-function" },
  { tag: tags.propertyName, class: "code-field" },
]);

export const rts = [language, syntaxHighlighting(colours)];
