// Files that are dropped on the page or chosen, and the list of those that a script has.

/** @import { Dropped } from "../types.js" */
import { download, make, onPress, part } from "../../../../src/preview/page/dom.js";
import { newId } from "./drafts.js";

/** More is a folder that was dropped by mistake. */
const MOST_FILES = 2000;

/** A private window keeps only a reference to a file, which fails once that changes. So one up to this size is copied. */
const MOST_COPIED = 100_000_000;

/** @param {string} path @param {Blob} file @returns {Promise<Dropped>} */
async function dropped(path, file) {
  const blob = file.size <= MOST_COPIED ? new Blob([await file.arrayBuffer()]) : file;
  return { path: path.normalize(), id: newId(), size: blob.size, blob };
}

/** @param {FileSystemEntry} entry @param {Dropped[]} found */
async function gather(entry, found) {
  if (entry.name.startsWith(".")) return;
  if (found.length >= MOST_FILES) throw new Error(`More than ${MOST_FILES} files were dropped, so none is taken.`);
  if (entry.isFile) {
    const file = await new Promise((give, fail) => /** @type {FileSystemFileEntry} */ (entry).file(give, fail));
    return void found.push(await dropped(entry.fullPath.slice(1), file));
  }
  // A folder gives its entries a batch at a time.
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((give, fail) => reader.readEntries(give, fail));
    if (batch.length === 0) return;
    for (const inner of batch) await gather(inner, found);
  }
}

/** @param {DataTransfer} transfer */
async function filesOf(transfer) {
  // The items are gone after the first wait. A file from a mail program has no entry.
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {Dropped[]} */
  const found = [];
  for (const { entry, file } of items) {
    if (entry) await gather(entry, found);
    else if (file) found.push(await dropped(file.name, file));
  }
  return found;
}

/** @param {HTMLInputElement} input @param {(files: Promise<Dropped[]>) => void} take */
export function onChoice(input, take) {
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])].map((file) => dropped(file.name, file));
    input.value = "";
    take(Promise.all(files));
  });
}

/** @param {HTMLElement} root @param {(files: Promise<Dropped[]>) => void} take */
export function listenForFiles(root, take) {
  /** It is heard before the editor, which would paste a file's text. @param {"dragover" | "dragleave" | "drop"} type */
  const listen = (type) => {
    /** @param {DragEvent} event */
    const hear = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      root.classList.toggle("dropping", type === "dragover");
      if (type === "drop") take(filesOf(event.dataTransfer));
    };
    addEventListener(type, hear, { capture: true });
  };
  /** @type {const} */ (["dragover", "dragleave", "drop"]).forEach(listen);
  const chooser = part(root, "file-chooser", HTMLInputElement);
  onPress(part(root, "add-files", HTMLElement), () => chooser.click());
  onChoice(chooser, take);
}

/** @param {HTMLElement} root @param {Dropped[]} files @param {(file: Dropped) => void} remove */
export function listFiles(root, files, remove) {
  /** @param {Dropped} file */
  const chip = (file) => {
    const name = make("button", { title: "Download" }, file.path);
    const cross = make("button", { className: "icon", ariaLabel: `Remove ${file.path}`, title: "Remove" }, "×");
    onPress(name, () => download(file.blob, file.path.replace(/.*\//, "")));
    onPress(cross, () => {
      part(root, "add-files", HTMLElement).focus();
      remove(file);
    });
    return make("li", {}, name, cross);
  };
  part(root, "files", HTMLElement).replaceChildren(...files.map(chip));
}
