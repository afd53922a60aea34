// Mistakes, warnings and what the script printed. They lie beside the picture, and never over it.

/** @import { Report, State } from "./types.js" */
import { make, onPress, part, write } from "./dom.js";

/** What a report has between backticks is code.
 * @param {string} text */
const prose = (text) => text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));

/** @param {Report} report */
function card({ message, help, excerpts, trace }) {
  const places = excerpts.map(({ place, before, marked, after, label }) => {
    const caption = make("p", {}, ...prose(label ? `${place}: ${label}` : place));
    return make("div", {}, caption, make("pre", {}, before, make("mark", {}, marked || " "), after));
  });
  const steps = trace.map((step) => make("p", {}, ...prose(step)));
  const advice = make("p", { className: "help" }, ...prose(help));
  return make("div", { className: "report" }, make("h2", {}, ...prose(message)), ...places, advice, ...steps);
}

/** Builds a list again only if it has changed, so that it stays scrolled and selected.
 * @param {HTMLElement} list */
function lister(list) {
  let shown = "";
  return (/** @type {Report[]} */ reports) => {
    const key = JSON.stringify(reports);
    if (key !== shown) list.replaceChildren(...reports.map(card));
    shown = key;
  };
}

/** @param {HTMLElement} root */
export function mountReports(root) {
  const errorList = part(root, "errors", HTMLElement);
  const bar = part(root, "warnings", HTMLElement);
  const listErrors = lister(errorList);
  const listWarnings = lister(part(root, "warning-list", HTMLElement));
  /** The messages of the warnings on show, and of those that have been dismissed. @type {string[]} */
  let messages = [];
  const dismissed = new Set();
  onPress(part(root, "dismiss", HTMLElement), () => {
    messages.forEach((message) => dismissed.add(message));
    bar.hidden = true;
    part(root, "picture", HTMLElement).focus();
  });

  /** @param {State} state */
  return ({ reports, printed }) => {
    const errors = reports.filter((report) => report.isError);
    const warnings = reports.filter((report) => !report.isError);
    messages = warnings.map((warning) => warning.message);
    listErrors(errors);
    listWarnings(warnings);
    errorList.hidden = errors.length === 0;
    bar.hidden = messages.every((message) => dismissed.has(message));
    const count = warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`;
    write(part(root, "summary", HTMLElement), `${count}: ${messages[0]?.replaceAll("`", "")}`);
    write(part(root, "printed", HTMLElement), printed.join("\n"));
    part(root, "printing", HTMLElement).hidden = printed.length === 0;
  };
}
