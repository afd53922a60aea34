// Mistakes, warnings and what the script printed. They lie beside the picture, and never over it.

/** @import { Report, Send, State } from "./types.js" */
import { make, onPress, part, prose, write } from "./dom.js";

/** @param {NonNullable<Report["fix"]>} fix @param {Send} send */
function fixButton({ title, edit }, send) {
  const button = make("button", { className: "fix" }, ...prose(title));
  onPress(button, () => send({ fix: edit }));
  return button;
}

/** @param {Report} report @param {Send} send */
function card({ message, help, excerpts, trace, fix }, send) {
  const places = excerpts.map(({ place, before, marked, after, label }) => {
    const caption = make("p", {}, ...prose(label ? `${place}: ${label}` : place));
    return make("div", {}, caption, make("pre", {}, before, make("mark", {}, marked || " "), after));
  });
  const steps = trace.map((step) => make("p", {}, ...prose(step)));
  const advice = make("p", { className: "help" }, ...prose(help));
  const heading = make("h2", {}, ...prose(message));
  return make("div", { className: "report" }, heading, ...places, advice, ...(fix ? [fixButton(fix, send)] : []), ...steps);
}

/** Builds a list again only if it has changed, so that it stays scrolled and selected.
 * @param {HTMLElement} list @param {Send} send */
function lister(list, send) {
  let shown = "";
  return (/** @type {Report[]} */ reports) => {
    const key = JSON.stringify(reports);
    if (key !== shown) list.replaceChildren(...reports.map((report) => card(report, send)));
    shown = key;
  };
}

/** @param {HTMLElement} root @param {Send} send */
export function mountReports(root, send) {
  const errorList = part(root, "errors", HTMLElement);
  const bar = part(root, "warnings", HTMLElement);
  const listErrors = lister(errorList, send);
  const listWarnings = lister(part(root, "warning-list", HTMLElement), send);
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
