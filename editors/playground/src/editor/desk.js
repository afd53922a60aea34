// The page's side of the worker that answers the editor.

/** @import { Remote } from "comlink" */
/** @import { Dropped } from "../types.js" */
/** @import { Functions } from "../worker/worker.js" */
import { Engine, Outgrown } from "../worker/engine.js";

export class Desk {
  #engine = new Engine();
  /** @type {Dropped[]} */
  files = [];

  /**
   * Asks something of a text. The editor does without the answer if the worker fails, and the lead reports on that text.
   * @template Answer
   * @param {string} text @param {(remote: Remote<Functions>) => Promise<Answer>} question
   * @returns {Promise<Answer | null>}
   */
  ask(text, question) {
    // Both are sent at once, so that no other text comes between them.
    const both = this.#engine.call((remote) => Promise.all([remote.open(text, this.files), question(remote)]));
    return both.then(
      ([, answer]) => answer,
      (error) => (error instanceof Outgrown ? this.ask(text, question) : null),
    );
  }
}
