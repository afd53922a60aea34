// The scripts that this browser keeps. An example or a link opens as a new one, so it takes the place of nothing.

/** @import { Dropped } from "../types.js" */
import { del, get, update } from "idb-keyval";

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} name
 * @property {string} text
 * @property {number | null} changed When it was last kept. An example that is untouched is kept only by its tab.
 * @property {string[]} data The files of its example, which come from the site until it is changed.
 */

const PREFIX = "rts script ";
const CURRENT = "rts current";

/** `crypto.randomUUID` is missing where a site is served without TLS. */
export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** @param {string} name @param {string} text @param {string[]} data @returns {Draft} */
export function newDraft(name, text, data = []) {
  // The editor has no other line ends.
  return { id: newId(), name, text: text.replace(/\r\n?/g, "\n"), changed: null, data };
}

/** @param {string} path @returns {Promise<Dropped>} */
async function fetchData(path) {
  const blob = await (await fetch(`examples/${path}`)).blob();
  return { path, id: `example ${path}`, size: blob.size, blob };
}

export class Drafts {
  /** They are here too, so that a browser which keeps nothing loses nothing before the tab is closed. @type {Map<string, Draft>} */
  #all = new Map();
  /** @type {Map<string, Dropped[]>} */
  #unkeptFiles = new Map();
  /** The ids of those whose latest text the browser has refused. @type {Set<string>} */
  #unkept = new Set();
  #onRefusal;

  /** @param {() => void} onRefusal The browser would not keep something. @param {(draft: Draft) => void} onOtherTab */
  constructor(onRefusal, onOtherTab) {
    this.#onRefusal = onRefusal;
    /** @param {string | null} key @param {string | null} json */
    const take = (key, json) => {
      if (!key?.startsWith(PREFIX)) return;
      if (json) this.#all.set(key.slice(PREFIX.length), JSON.parse(json));
      else this.#all.delete(key.slice(PREFIX.length));
      return this.#all.get(key.slice(PREFIX.length));
    };
    this.#try(() => Object.entries(localStorage).forEach(([key, json]) => take(key, json)));
    addEventListener("storage", ({ key, newValue }) => {
      const draft = take(key, newValue);
      if (draft) onOtherTab(draft);
    });
  }

  /** @template Result @param {() => Result} work */
  #try(work) {
    try {
      return work();
    } catch {
      return void this.#onRefusal();
    }
  }

  /** The latest first. */
  list() {
    return [...this.#all.values()].sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
  }

  /** That which this tab had open, or else the latest. @returns {Draft | undefined} */
  last() {
    /** @type {Draft | string | null} */
    const own = this.#try(() => JSON.parse(sessionStorage.getItem(CURRENT) ?? "null"));
    return (typeof own === "string" ? this.#all.get(own) : own) ?? this.list()[0];
  }

  /** Notes which this tab has open. @param {Draft} draft */
  show(draft) {
    const isKept = this.has(draft) && !this.#unkept.has(draft.id);
    this.#try(() => sessionStorage.setItem(CURRENT, JSON.stringify(isKept ? draft.id : draft)));
  }

  /** @param {Draft} draft */
  keep(draft) {
    draft.changed = Date.now();
    this.#all.set(draft.id, draft);
    this.#unkept.add(draft.id);
    this.#try(() => {
      localStorage.setItem(PREFIX + draft.id, JSON.stringify(draft));
      this.#unkept.delete(draft.id);
    });
  }

  /** It is not among them if it is untouched, or if another tab has deleted it. @param {Draft} draft */
  has({ id }) {
    return this.#all.has(id);
  }

  /** Keeps a link's script, since the address no longer has it. @param {{ name: string, text: string }} link */
  receive({ name, text }) {
    const fresh = newDraft(name, text);
    const draft = this.list().find((own) => own.name === name && own.text === fresh.text) ?? fresh;
    this.keep(draft);
    return draft;
  }

  /** @param {Draft} draft */
  remove({ id }) {
    this.#all.delete(id);
    this.#unkeptFiles.delete(id);
    this.#try(() => localStorage.removeItem(PREFIX + id));
    del(id).catch(() => {});
  }

  /** @param {Draft} draft @returns {Promise<Dropped[]>} */
  async files({ id, data }) {
    return this.#unkeptFiles.get(id) ?? (await get(id).catch(() => null)) ?? Promise.all(data.map(fetchData));
  }

  /**
   * The change is made to what is stored, which another tab may have added to.
   * @param {Draft} draft @param {(files: Dropped[]) => Dropped[]} change
   */
  async changeFiles(draft, change) {
    const known = await this.files(draft);
    try {
      await update(draft.id, (stored) => change(this.#unkeptFiles.get(draft.id) ?? stored ?? known));
      this.#unkeptFiles.delete(draft.id);
    } catch {
      this.#unkeptFiles.set(draft.id, change(known));
      this.#onRefusal();
    }
    this.keep(draft);
  }
}
