// The gallery, the tutorial, the user's scripts, and the link to share.

/** @import { Example } from "../types.js" */
/** @import { Draft } from "./drafts.js" */
/** @import { Workspace } from "./workspace.js" */
import { make, onPress, part, prose } from "../../../../src/preview/page/dom.js";
import { newDraft } from "./drafts.js";
import { onChoice } from "./dropping.js";
import { linkTo } from "./links.js";

/** @typedef {(work: () => Promise<unknown>) => void} Attempt Tells the user if the work fails. */

/** @param {string} path */
async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`The server has no ${path}.`);
  return response;
}

/** @returns {Promise<Example[]>} */
const examples = async () => (await fetched("gallery.json")).json();

/** @param {string} name */
export async function exampleDraft(name) {
  const example = (await examples()).find((example) => example.name === name);
  if (!example) throw new Error("The gallery has no such example.");
  return newDraft(name, await (await fetched(`examples/${name}.rts`)).text(), example.files);
}

/**
 * @param {HTMLElement} root @param {string} name @param {Attempt} attempt
 * @param {(body: HTMLElement, close: () => void) => Promise<void> | void} fill
 */
function mountDialog(root, name, attempt, fill) {
  const dialog = part(root, name, HTMLDialogElement);
  const open = async () => {
    await fill(part(dialog, "body", HTMLElement), () => dialog.close());
    dialog.showModal();
  };
  onPress(part(root, `open-${name}`, HTMLElement), () => attempt(open));
  onPress(part(dialog, "close", HTMLElement), () => dialog.close());
  // Its content fills it, so a click on the dialog itself is one on the backdrop.
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  return dialog;
}

/** @param {HTMLElement} root @param {Workspace} workspace @param {Attempt} attempt */
function mountGallery(root, workspace, attempt) {
  mountDialog(root, "gallery", attempt, async (body, close) => {
    if (body.childElementCount > 0) return;
    /** @param {Example} example */
    const card = ({ name, caption, picture }) => {
      const image = make("img", { src: picture, alt: "", loading: "lazy" });
      const button = make("button", {}, image, make("strong", {}, name), make("span", {}, ...prose(caption)));
      onPress(button, () => {
        close();
        attempt(async () => workspace.open(await exampleDraft(name)));
      });
      return button;
    };
    body.append(...(await examples()).map(card));
  });
}

/** @param {HTMLElement} root @param {Workspace} workspace @param {Attempt} attempt */
function mountTutorial(root, workspace, attempt) {
  mountDialog(root, "tutorial", attempt, async (body, close) => {
    if (body.childElementCount > 0) return;
    // The build has made it from the manual, and it holds no text of a user's.
    body.innerHTML = await (await fetched("tutorial.html")).text();
    body.querySelectorAll("code.language-rts").forEach((code, index) => {
      const button = make("button", {}, "Open in the editor");
      onPress(button, () => {
        close();
        attempt(() => workspace.open(newDraft(`tutorial-${index + 1}`, code.textContent ?? "")));
      });
      code.parentElement?.after(button);
    });
  });
}

/** @param {HTMLElement} root @param {Workspace} workspace @param {Attempt} attempt @param {() => void} onRename */
function mountScripts(root, workspace, attempt, onRename) {
  const { drafts } = workspace;
  /** @param {Draft} draft */
  const row = (draft) => {
    /** Another tab may have changed it since the list was made. */
    const latest = () => drafts.list().find(({ id }) => id === draft.id) ?? draft;
    const name = make("input", { type: "text", value: draft.name, ariaLabel: "Its name", spellcheck: false });
    const time = new Date(draft.changed ?? 0).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const open = make("button", { ariaLabel: `Open ${draft.name}` }, "Open");
    const remove = make("button", { ariaLabel: `Delete ${draft.name}` }, "Delete");
    const element = make("li", { ariaCurrent: String(draft.id === workspace.draft.id) });
    element.append(name, make("span", { className: "faint" }, time), open, remove);
    name.addEventListener("change", () => {
      drafts.keep(Object.assign(latest(), { name: name.value.trim() || draft.name }));
      onRename();
    });
    onPress(open, () => openAndClose(latest()));
    onPress(remove, () => {
      if (!confirm(`Delete “${latest().name}” and its files for good?`)) return;
      drafts.remove(draft);
      part(dialog, "close", HTMLElement).focus();
      element.remove();
      if (draft.id === workspace.draft.id) attempt(() => workspace.open(drafts.list()[0] ?? newDraft("scene", "")));
    });
    return element;
  };
  const dialog = mountDialog(root, "scripts", attempt, (body) => body.replaceChildren(...drafts.list().map(row)));
  /** @param {Draft} draft */
  const openAndClose = (draft) => {
    dialog.close();
    attempt(() => workspace.open(draft));
  };
  onPress(part(dialog, "new", HTMLElement), () => openAndClose(newDraft("scene", "sphere { color: #e04830 }\n")));
  const chooser = part(dialog, "script-chooser", HTMLInputElement);
  onPress(part(dialog, "open-file", HTMLElement), () => chooser.click());
  onChoice(chooser, (files) => {
    dialog.close();
    attempt(async () => {
      if (!(await workspace.openFiles(await files))) throw new Error("Choose a script or a model, with the files that it reads.");
    });
  });
}

/** @param {HTMLElement} root @param {Workspace} workspace @param {Attempt} attempt */
function mountSharing(root, workspace, attempt) {
  const link = part(root, "link", HTMLInputElement);
  const copy = part(root, "copy-link", HTMLElement);
  mountDialog(root, "share", attempt, async () => {
    link.value = await linkTo(workspace.draft.name, workspace.draft.text);
    copy.textContent = "Copy";
    part(root, "without-files", HTMLElement).hidden = workspace.files.length === 0;
  });
  onPress(copy, async () => {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Copy it by hand";
    }
  });
}

/** @param {HTMLElement} root @param {Workspace} workspace @param {Attempt} attempt @param {() => void} onRename */
export function mountDialogs(root, workspace, attempt, onRename) {
  mountGallery(root, workspace, attempt);
  mountTutorial(root, workspace, attempt);
  mountScripts(root, workspace, attempt, onRename);
  mountSharing(root, workspace, attempt);
}
