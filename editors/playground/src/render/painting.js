// Which device finishes a picture. The cores start at once, where a GPU must first compile a shader, so the two race.

/** @import { Job } from "../types.js" */
/** @import { Shift } from "./crew.js" */
import { Crew } from "./crew.js";

/** @typedef {"auto" | "workers" | "gpu"} Device */

/** A picture that the cores finish within so many milliseconds is not worth a shader. */
const HEAD_START = 600;
/** The bytes that all the painters' copies of a scene may take: half of what the browser admits to. */
const MEMORY = (/** @type {{ deviceMemory?: number }} */ (navigator).deviceMemory ?? 4) * 0.5e9;

/** The engine waits for a GPU by suspending its stack. */
export const hasWebGpu = "gpu" in navigator && "Suspending" in WebAssembly;

/** A software adapter is far slower than the workers on the same cores. */
async function hasRealGpu() {
  const adapter = hasWebGpu ? await navigator.gpu.requestAdapter() : null;
  return adapter !== null && !adapter.info.isFallbackAdapter;
}

const cores = new Crew({ isOnGpu: false });
const gpu = new Crew({ isOnGpu: true });

/** Only one is under way at a time. */
export class Painting {
  /** @type {Shift | null} */
  #onCores = null;
  /** @type {Shift | null} */
  #onGpu = null;
  #isStopped = false;
  #beginOnCores;

  /** @param {Job} job @param {number} bytes Those of one copy of the scene. @param {Device} device @param {() => void} onNews */
  constructor(job, bytes, device, onNews) {
    const hear = () => {
      this.#settleRace();
      onNews();
    };
    const count = Math.max(1, Math.min(navigator.hardwareConcurrency, Math.floor(MEMORY / bytes) - 1));
    this.#beginOnCores = () => (this.#onCores = cores.begin(job, count, hear));
    const beginOnGpu = () => (this.#onGpu = gpu.begin(job, 1, hear));
    const isWanted = () => !this.#isStopped && !this.isFinished;
    if (device === "gpu" && hasWebGpu) beginOnGpu();
    else this.#beginOnCores();
    if (device === "auto") setTimeout(async () => isWanted() && (await hasRealGpu()) && isWanted() && beginOnGpu(), HEAD_START);
  }

  #settleRace() {
    if (this.#isStopped || !this.#onGpu) return;
    const areCoresAtWork = this.#onCores?.isOver === false;
    if (this.isFinished) this.stop();
    else if (this.#onGpu.failure && !areCoresAtWork) this.#beginOnCores();
    else if (this.#winner === this.#onGpu) cores.stop();
  }

  /** The shift that is furthest on. */
  get #winner() {
    const isGpuAhead = this.#onGpu && !this.#onGpu.failure && this.#onGpu.progress > (this.#onCores?.progress ?? -1);
    return isGpuAhead ? this.#onGpu : this.#onCores;
  }

  get progress() {
    return this.#winner?.progress ?? 0;
  }

  get isFinished() {
    return this.#winner?.isFinished ?? false;
  }

  /** What only the GPU has failed at is no failure. */
  get failure() {
    return this.#onCores?.failure ?? null;
  }

  get reports() {
    return this.#winner?.reports ?? [];
  }

  get hasParts() {
    return [this.#onCores, this.#onGpu].some((shift) => shift?.parts.length);
  }

  takeParts() {
    return [this.#onCores, this.#onGpu].flatMap((shift) => shift?.parts.splice(0) ?? []);
  }

  /** What has rendered it, as "on 8 workers". */
  describe() {
    if (this.#winner === this.#onGpu) return "on WebGPU";
    const count = this.#onCores?.shards.length;
    const refusal = this.#onGpu?.failure ? `, and not on WebGPU: ${this.#onGpu.failure.message}` : "";
    return `on ${count} ${count === 1 ? "worker" : "workers"}${refusal}`;
  }

  stop() {
    this.#isStopped = true;
    cores.stop();
    gpu.stop();
  }
}
