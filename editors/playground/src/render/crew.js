// Some painters that render one picture between them: a worker for each core, or one that drives the GPU.

/** @import { Job, PlacedReport } from "../types.js" */
import { Ended, Engine, Outgrown, loadWhole } from "../worker/engine.js";

/** How long a painter works before it hears from the page, in milliseconds: at first, and at most. */
const SLICE = 40;
const LONGEST_SLICE = 400;
/** How long it keeps its tiles to itself, likewise. Copying and developing them is work too. */
const KEEP = 150;
const LONGEST_KEEP = 2000;
/** A painter that is still on an old job after so long is ended, though its next must then read the files again. */
const PATIENCE = 1000;

/** A crew's work on one job. */
export class Shift {
  /** Tiles that the lead has yet to take. @type {Uint8Array[]} */
  parts = [];
  /** @type {PlacedReport[]} */
  reports = [];
  /** Why the crew has given it up. @type {Error | null} */
  failure = null;
  isOver = false;

  /** @param {number} count */
  constructor(count) {
    this.shards = Array.from({ length: count }, () => ({ progress: 0, isFinished: false }));
  }

  get progress() {
    return this.shards.reduce((sum, { progress }) => sum + progress, 0) / this.shards.length;
  }

  get isFinished() {
    return this.shards.every(({ isFinished }) => isFinished);
  }
}

export class Crew {
  /** A painter begins a job when it has left the last. @type {{ engine: Engine, idle: Promise<void> }[]} */
  #painters = [];
  /** @type {Shift | null} */
  #shift = null;
  #isOnGpu;
  #hasOpenedGpu = false;

  /** @param {{ isOnGpu: boolean }} kind */
  constructor({ isOnGpu }) {
    this.#isOnGpu = isOnGpu;
  }

  /** @param {Job} job @param {number} count @param {() => void} onNews */
  begin(job, count, onNews) {
    this.stop();
    // Each holds a scene, so those that are not needed give their memory back.
    this.#painters.splice(count).forEach(({ engine }) => engine.end());
    while (this.#painters.length < count) this.#painters.push({ engine: new Engine(), idle: Promise.resolve() });
    const shift = (this.#shift = new Shift(count));
    this.#painters.forEach((painter, index) => {
      /** @returns {Promise<void>} */
      const paint = () => this.#paint(painter.engine, job, shift, index, onNews).catch(fail);
      /** @param {Error} error */
      const fail = (error) => {
        this.#hasOpenedGpu = false;
        if (error instanceof Outgrown) return paint();
        if (!(error instanceof Ended)) shift.failure ??= error;
        onNews();
      };
      painter.idle = painter.idle.then(paint);
    });
    return shift;
  }

  stop() {
    if (!this.#shift) return;
    this.#shift.isOver = true;
    this.#shift = null;
    for (const { engine } of this.#painters) {
      // It hears this while it waits for the GPU, and so keeps its shaders.
      if (this.#hasOpenedGpu) engine.call((remote) => remote.stop()).catch(() => {});
      engine.endIfStuck(PATIENCE);
    }
  }

  /** @param {Engine} engine @param {Job} job @param {Shift} shift @param {number} index @param {() => void} onNews */
  async #paint(engine, job, shift, index, onNews) {
    if (this.#isOnGpu && !shift.isOver) {
      loadWhole();
      this.#hasOpenedGpu ||= await engine.call((remote) => remote.openGpu());
      if (!this.#hasOpenedGpu) throw new Error("the browser has no adapter that will do");
    }
    if (shift.isOver) return;
    const hasScene = await engine.call((remote) => remote.begin(job, index + 1, shift.shards.length));
    if (!hasScene) throw new Error("a worker could not make the scene that another had made");
    const start = performance.now();
    let handed = start;
    while (!shift.isOver && !shift.shards[index].isFinished) {
      const spent = performance.now() - start;
      const slice = Math.min(SLICE + spent / 8, LONGEST_SLICE);
      const { progress, isFinished, reports, refusal } = await engine.call((remote) => remote.advance(slice));
      if (shift.isOver) return;
      if (refusal) {
        // A device that has failed stays so, where a new worker may get another.
        if (refusal.startsWith("the GPU has failed")) {
          engine.end();
          this.#hasOpenedGpu = false;
        }
        shift.failure = new Error(refusal);
        return onNews();
      }
      if (isFinished || performance.now() - handed > Math.min(KEEP + spent / 2, LONGEST_KEEP)) {
        const part = await engine.call((remote) => remote.handOver());
        if (part) shift.parts.push(part);
        handed = performance.now();
      }
      shift.shards[index] = { progress: isFinished ? 1 : progress, isFinished };
      shift.reports.push(...reports.filter((report) => !shift.reports.some((known) => isSame(known, report))));
      onNews();
    }
  }
}

/** @param {PlacedReport} a @param {PlacedReport} b */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
