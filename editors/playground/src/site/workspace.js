// The script that is open and its files: opening another, keeping it, and what a drop does.

/** @import { Dropped } from "../types.js" */
/** @import { Desk } from "../editor/desk.js" */
/** @import { Editor } from "../editor/editor.js" */
/** @import { Draft } from "./drafts.js" */
import { Drafts, newDraft } from "./drafts.js";

// `tests/suite/generated.rs` writes these extensions.
const MODEL = /\.(glb|gltf|obj|ply|stl)$/i;
const SCRIPT = /\.rts$/i;
/** The most bytes of a script that is opened in the editor. A larger one can be imported. */
const MOST_BYTES = 4_000_000;

/** @param {Dropped} file */
const nameOf = ({ path }) => path.replace(/.*\//, "");
/** @param {Dropped} file */
const stemOf = (file) => nameOf(file).replace(/\.[^.]*$/, "");
/** @param {string} text @param {Dropped} file */
const names = (text, file) => text.toLowerCase().includes(`${nameOf(file).toLowerCase()}"`);
/** @param {Dropped} model */
const lineFor = (model) => `mesh { file: "${model.path}" }.fit(2)`;

export class Workspace {
  draft = newDraft("", "");
  /** @type {Dropped[]} */
  files = [];
  /** The last that was asked for. @type {Draft | null} */
  #opening = null;
  #editor;
  #desk;
  #page;

  /**
   * @param {Editor} editor @param {Desk} desk
   * @param {{ onOpen: () => void, onFiles: () => void, notify: (text: string) => void }} page
   */
  constructor(editor, desk, page) {
    this.#editor = editor;
    this.#desk = desk;
    this.#page = page;
    const refuse = () => page.notify("This browser will not keep your work, so download it before you leave.");
    this.drafts = new Drafts(refuse, (draft) => this.#follow(draft));
  }

  /** Two tabs with one script stay alike, or the later would write over the other's work. @param {Draft} draft */
  #follow(draft) {
    if (draft.id !== this.draft.id) return;
    this.draft = draft;
    this.#editor.replace(draft.text);
    this.#loadFiles();
  }

  /** @param {Draft} draft */
  async open(draft) {
    this.#opening = draft;
    const files = await this.drafts.files(draft);
    if (this.#opening !== draft) return;
    this.draft = draft;
    this.#desk.files = this.files = files;
    this.drafts.show(draft);
    this.#editor.open(draft.text);
    this.#page.onOpen();
  }

  hearOfEdit() {
    if (this.draft.text === this.#editor.text) return;
    const { files } = this;
    if (!this.drafts.has(this.draft) && files.length > 0) this.drafts.changeFiles(this.draft, () => files);
    this.draft.text = this.#editor.text;
    this.drafts.keep(this.draft);
    this.drafts.show(this.draft);
  }

  async #loadFiles() {
    const { id } = this.draft;
    const files = await this.drafts.files(this.draft);
    if (id !== this.draft.id) return;
    this.#desk.files = this.files = files;
    this.#page.onFiles();
  }

  /** @param {(files: Dropped[]) => Dropped[]} change */
  async #changeFiles(change) {
    await this.drafts.changeFiles(this.draft, change);
    this.drafts.show(this.draft);
    await this.#loadFiles();
  }

  /** @param {Dropped} file */
  remove(file) {
    return this.#changeFiles((files) => files.filter(({ id }) => id !== file.id));
  }

  /** @param {Dropped} file */
  async #textOf(file) {
    if (file.size > MOST_BYTES) return null;
    return this.#desk.ask("", (remote) => remote.textOf(file.blob));
  }

  /** @param {string} name @param {string} text @param {Dropped[]} files */
  async #begin(name, text, files) {
    const draft = newDraft(name, text);
    await this.drafts.changeFiles(draft, () => files);
    await this.open(draft);
  }

  /** Opens a scene that comes as files: a script that no other imports, or else a model. Gives whether there is one.
   * @param {Dropped[]} files */
  async openFiles(files) {
    const scripts = files.filter((file) => SCRIPT.test(file.path));
    const texts = await Promise.all(scripts.map((file) => this.#textOf(file)));
    const index = scripts.findIndex((file) => !texts.some((text, other) => scripts[other] !== file && names(text ?? "", file)));
    const main = scripts[index];
    const model = files.find((file) => MODEL.test(file.path));
    if (main) {
      const text = texts[index];
      if (text === null) await this.#begin(stemOf(main), `import "${main.path}" as large\nlarge.scene\n`, files);
      else await this.#begin(stemOf(main), text, files.filter((file) => file !== main));
    } else if (model) {
      await this.#begin(stemOf(model), `${lineFor(model)}\n`, files);
    }
    return Boolean(main ?? model);
  }

  /** A file that comes alone is a new version of the one with its name, in whichever folder that is. @param {Dropped} file */
  #inPlaceOfNamesake(file) {
    const namesakes = this.files.filter((own) => nameOf(own) === file.path);
    return namesakes.length === 1 ? { ...file, path: namesakes[0].path } : file;
  }

  /** Whoever drops a model wants to see it. It would be lost among the shapes of an example, which is not theirs anyway.
   * A newer copy of the script itself opens beside the old one.
   * @param {Dropped[]} files */
  async add(files) {
    if (files.length === 0) return;
    const isAwaited = files.some((file) => names(this.#editor.text, file));
    const isOwnScript = (/** @type {Dropped} */ file) => nameOf(file) === `${this.draft.name}.rts` && !names(this.#editor.text, file);
    if ((files.some(isOwnScript) || (!isAwaited && !this.draft.changed)) && (await this.openFiles(files))) return;
    const { id } = this.draft;
    files = files.map((file) => this.#inPlaceOfNamesake(file));
    /** @param {Dropped} file */
    const isNew = (file) => !this.files.some(({ path }) => path === file.path);
    const hasImports = this.files.concat(files).some((file) => SCRIPT.test(file.path));
    const model = files.find((file) => MODEL.test(file.path) && isNew(file));
    await this.#changeFiles((old) => [...old.filter((own) => !files.some(({ path }) => path === own.path)), ...files]);
    if (isAwaited || id !== this.draft.id) return;
    if (model && !hasImports) this.#editor.append(lineFor(model));
    else this.#page.notify(`The script can now read "${(model ?? files[0]).path}"${files.length > 1 ? " and the others" : ""}.`);
  }
}
