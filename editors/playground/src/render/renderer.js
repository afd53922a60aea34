// Keeps the picture true to the latest job. The lead does one thing at a time, and the most urgent first.

/** @import { Edit, Job, Outcome, PlacedReport } from "../types.js" */
/** @import { Pair, Picked, Request } from "../../../../src/preview/page/types.js" */
/** @import { Device } from "./painting.js" */
import { transfer } from "comlink";
import { Ended, Engine, Outgrown } from "../worker/engine.js";
import { reportOf } from "./crash.js";
import { Painting } from "./painting.js";

/** A job must rest for so many milliseconds before the painters get it. In a drag their work would be lost. */
const LULL = 60;
/** The lead may go on with an old job for twice the time that its last took, within these. Ending it loses what it has read. */
const LEAST_PATIENCE = 300;
const MOST_PATIENCE = 2000;
/** The lead rests between two pictures for so many times as long as it took to develop the first. */
const REST = 4;

/**
 * @typedef {object} Listener
 * @property {(png: Blob) => Promise<void>} draw
 * @property {() => void} onChange
 * @property {(job: Job, edits: Edit[] | null) => void} onSteered
 * @property {(picked: Picked) => void} onPicked
 */

export class Renderer {
  #lead = new Engine();
  #listener;
  /** @type {{ job: Job, device: Device, frameSeconds: number | null, since: number } | null} */
  #wanted = null;
  /** Tells that wish from any other. */
  #key = "";
  /** The wish that the outcome is of. @type {object | null} */
  #answered = null;
  /** @type {Painting | null} */
  #painting = null;
  /** Requests of the camera and the method, which have yet to become edits. @type {Request[]} */
  #steers = [];
  /** @type {Pair | null} */
  #pixel = null;
  #isPickDue = false;
  #patience = LEAST_PATIENCE;
  /** When the next step towards the finished picture is due. */
  #due = 0;
  #wake = () => {};
  /** Counts the scripts that have been opened. */
  #script = 0;

  /** The last run, whether or not it gave a scene. @type {{ job: Job, outcome: Outcome } | null} */
  last = null;
  /** That of the picture on show. @type {Outcome["scene"]} */
  scene = null;
  /** @type {Picked | null} */
  picked = null;
  /** How the finished picture was made, once there is one. @type {string | null} */
  credit = null;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.#lead.start();
    this.#work();
  }

  /** Whether the picture on show, however coarse, is of all that has been asked. */
  get isCurrent() {
    return this.#answered === this.#wanted && this.#steers.length === 0 && !this.#isPickDue;
  }

  get progress() {
    return this.credit ? 1 : Math.min(this.#painting?.progress ?? 0, 0.99);
  }

  /** @returns {PlacedReport[]} */
  get reports() {
    return [...(this.last?.outcome.reports ?? []), ...(this.#painting?.reports ?? [])];
  }

  /** While a film plays, its frames are only sketched. @param {Job} job @param {Device} device @param {number | null} frameSeconds */
  want(job, device, frameSeconds) {
    const key = JSON.stringify([job, device, frameSeconds]);
    if (key === this.#key) return;
    this.#key = key;
    this.#wanted = { job, device, frameSeconds, since: performance.now() };
    this.#startOver();
    this.picked = this.#pixel = null;
    this.#lead.endIfStuck(this.#patience);
    this.#wake();
  }

  /** For another script, of which the old picture and its controls say nothing. */
  forget() {
    this.scene = this.last = null;
    this.#key = "";
    this.#script += 1;
    this.forgetSteering();
    this.#lead.endIfStuck(0);
  }

  /** For typing or an undo that has come between a gesture and its turn. */
  forgetSteering() {
    this.#steers = [];
  }

  /** @param {Request} request */
  steer(request) {
    this.#steers.push(request);
    this.#wake();
  }

  /** @param {Pair | null} pixel */
  pick(pixel) {
    this.#pixel = pixel;
    this.#isPickDue = true;
    this.#wake();
  }

  async #work() {
    for (;;) {
      const wanted = this.#wanted;
      try {
        const step = this.#nextStep();
        await (step ?? this.#rest());
      } catch (error) {
        if (error instanceof Outgrown) this.#startOver();
        else if (!(error instanceof Ended) && wanted) this.#giveUp(wanted, /** @type {Error} */ (error));
      }
      this.#listener.onChange();
    }
  }

  #nextStep() {
    const wanted = this.#wanted;
    if (!wanted) return null;
    if (this.#answered !== wanted) return this.#run();
    if (this.#steers.length > 0) return this.#turnIntoEdits(wanted.job);
    if (this.#isPickDue) return this.#findPicked(true);
    const scene = this.last?.outcome.scene;
    if (!scene || this.credit || wanted.frameSeconds !== null) return null;
    if (this.#painting?.failure) throw this.#painting.failure;
    if (this.#painting?.isFinished) return this.#develop(this.#painting, wanted.since);
    if (performance.now() < this.#due) return null;
    if (!this.#painting) return this.#beginPainting(wanted.job, scene.bytes, wanted.device);
    return this.#painting.hasParts ? this.#develop(this.#painting, wanted.since) : null;
  }

  /** @returns {Promise<void>} */
  #rest() {
    return new Promise((wake) => {
      const left = this.#due - performance.now();
      this.#wake = wake;
      if (left > -1) setTimeout(wake, left + 1);
    });
  }

  #startOver() {
    this.#painting?.stop();
    this.#painting = this.#answered = this.credit = null;
  }

  /** @param {{ job: Job }} wanted @param {Error} error */
  #giveUp(wanted, error) {
    this.#startOver();
    this.#answered = wanted;
    this.last = { job: wanted.job, outcome: { reports: [reportOf(error)], printed: [], values: [], scene: null } };
  }

  /** The sketch is shown even if another job has come meanwhile, or a drag would show nothing. */
  async #run() {
    const wanted = this.#wanted;
    if (!wanted) return;
    const start = performance.now();
    const script = this.#script;
    const outcome = await this.#lead.call((remote) => remote.run(wanted.job));
    if (outcome.scene) {
      const sketching = this.#lead.call((remote) => remote.sketch(wanted.frameSeconds));
      if (this.#wanted !== wanted) this.#lead.endIfStuck(this.#patience);
      await this.#draw(await sketching);
      this.#patience = Math.max(LEAST_PATIENCE, Math.min(2 * (performance.now() - start), MOST_PATIENCE));
    }
    if (script !== this.#script) return;
    this.scene = outcome.scene ?? this.scene;
    this.last = { job: wanted.job, outcome };
    this.#answered = wanted;
    this.#due = wanted.since + LULL;
  }

  /** The lead's scene must be that of the text, since the edits have places in it. @param {Job} job */
  async #turnIntoEdits(job) {
    if (!this.last?.outcome.scene) return this.forgetSteering();
    const waiting = this.#steers;
    const requests = [...waiting];
    const edits = await this.#lead.call((remote) => remote.steer(requests));
    // If a `param` has been written meanwhile, they are worked out again for the new text.
    if (waiting !== this.#steers || job.text !== this.#wanted?.job.text) return;
    waiting.splice(0, requests.length);
    this.#listener.onSteered(job, edits);
  }

  /** @param {boolean} isAsked Whether the user has just asked, or the picture has only become finer. */
  async #findPicked(isAsked) {
    const pixel = this.#pixel;
    const picked = pixel && this.last?.outcome.scene ? await this.#lead.call((remote) => remote.pick(pixel)) : null;
    if (pixel !== this.#pixel) return;
    this.picked = picked;
    if (isAsked) this.#isPickDue = false;
    if (isAsked && picked) this.#listener.onPicked(picked);
  }

  /** @param {Job} job @param {number} bytes @param {Device} device */
  async #beginPainting(job, bytes, device) {
    this.#painting = new Painting(job, bytes, device, () => this.#wake());
    await this.#draw(await this.#lead.call((remote) => remote.sketchFiner()));
  }

  /** @param {Painting} painting @param {number} since */
  async #develop(painting, since) {
    const start = performance.now();
    const { isFinished } = painting;
    const parts = painting.takeParts();
    const buffers = parts.map((part) => part.buffer);
    await this.#draw(await this.#lead.call((remote) => remote.develop(transfer(parts, buffers), isFinished)));
    this.#due = performance.now() + REST * (performance.now() - start);
    if (this.picked) await this.#findPicked(false);
    if (isFinished && painting === this.#painting) {
      this.credit = `in ${((performance.now() - since) / 1000).toFixed(2)} s ${painting.describe()}`;
    }
  }

  /** @param {Uint8Array<ArrayBuffer> | null} png */
  async #draw(png) {
    if (png) await this.#listener.draw(new Blob([png], { type: "image/png" }));
  }
}
