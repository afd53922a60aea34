// Small helpers for elements. Users' text only ever goes in through these, as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** What a text has between backticks is code.
 * @param {string} text */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));
}

/** Has the browser save something as a file.
 * @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  // A browser may ask where to save it before it reads it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * The part of the layout that has a name.
 * @template {HTMLElement} Kind
 * @param {HTMLElement} root @param {string} name @param {new () => Kind} kind
 */
export function part(root, name, kind) {
  const element = root.querySelector(`[data-part="${name}"]`);
  if (!(element instanceof kind)) throw new Error(`the layout has no such ${name}`);
  return element;
}

/**
 * Leaves a text alone if it is the same, so that a selection in it stays and a screen reader does not repeat it.
 * @param {HTMLElement} element @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Likewise for a menu, which would close. Strings are shown without their quotes.
 * @param {HTMLSelectElement} menu @param {string[]} values
 */
export function offer(menu, values) {
  if (menu.length === values.length && values.every((value, index) => menu.options[index].value === value)) return;
  menu.replaceChildren(...values.map((value) => make("option", { value }, value.replace(/^"(.+)"$/, "$1"))));
}

/**
 * Greys a button out. One that was truly disabled would lose the focus.
 * @param {HTMLElement} button @param {boolean} isUseful
 */
export function enable(button, isUseful) {
  button.ariaDisabled = String(!isUseful);
}

/** @param {HTMLElement} button @param {() => void} work */
export function onPress(button, work) {
  button.addEventListener("click", () => button.ariaDisabled === "true" || work());
}
