// The page's side of a worker. One that is stuck or has crashed is ended, and the next call starts another.

/** @import { Remote } from "comlink" */
/** @import { Functions } from "./worker.js" */
import { wrap } from "comlink";

/** A call was given up, since its worker has been ended. */
export class Ended extends Error {}

/** The lean engine has met what only the whole one can do. That will take the next call, and knows nothing of the last. */
export class Outgrown extends Error {}

/** It is packed by the build and unpacked here, so its size does not depend on what a server does. @param {string} name */
async function compile(name) {
  const response = await fetch(name);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status} for ${name}`);
  const bytes = response.body.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "content-type": "application/wasm" } }));
}

/** All the workers share their machine code. `bindgen/src/lean.rs` says what the first lacks. */
const lean = compile("lean.bin");
/** @type {Promise<WebAssembly.Module> | null} */
let whole = null;

/** Workers that start from now on have the whole engine, unless it cannot be loaded. */
export function loadWhole() {
  whole ??= compile("whole.bin").catch((error) => {
    whole = null;
    throw error;
  });
}

export class Engine {
  /** @type {{ worker: Worker, remote: Remote<Functions>, ready: Promise<void>, isLean: boolean } | null} */
  #running = null;
  /** When each call that is under way began, by the function that fails it. @type {Map<(error: Error) => void, number>} */
  #calls = new Map();

  /** Starts the worker, unless it is running. */
  start() {
    if (this.#running) return this.#running;
    const worker = new Worker("worker.js");
    worker.addEventListener("error", ({ message }) => this.end(new Error(message ?? "worker.js cannot be loaded")));
    /** @type {Remote<Functions>} */
    const remote = wrap(worker);
    const ready = (whole ?? lean).then((module) => remote.start(module));
    // Whoever calls hears of it.
    ready.catch(() => {});
    return (this.#running = { worker, remote, ready, isLean: !whole });
  }

  /**
   * @template Result
   * @param {(remote: Remote<Functions>) => Promise<Result>} work
   * @returns {Promise<Result>}
   */
  call(work) {
    const { remote, ready, isLean } = this.start();
    return new Promise((resolve, reject) => {
      this.#calls.set(reject, Infinity);
      const begin = () => {
        if (this.#calls.has(reject)) this.#calls.set(reject, performance.now());
        return work(remote);
      };
      /** After a trap, the engine's memory cannot be trusted. @param {Error} error */
      const crash = (error) => {
        const isOutgrown = isLean && error.name === "RuntimeError";
        if (isOutgrown) loadWhole();
        if (this.#calls.has(reject)) this.end(isOutgrown ? new Outgrown() : error);
      };
      ready
        .then(begin)
        .then(resolve, crash)
        .finally(() => this.#calls.delete(reject));
    });
  }

  /** Ends the worker if a call that is under way now comes to take longer than so many milliseconds.
   * @param {number} patience */
  endIfStuck(patience) {
    for (const [call, start] of this.#calls) {
      const judge = () => {
        const left = (this.#calls.get(call) ?? NaN) + patience - performance.now();
        if (left <= 0) this.end();
        else if (left > 0) setTimeout(judge, Math.min(left, patience));
      };
      setTimeout(judge, Math.min(start + patience - performance.now(), patience));
    }
  }

  /** @param {Error} reason */
  end(reason = new Ended()) {
    this.#running?.worker.terminate();
    this.#running = null;
    this.#calls.forEach((_, fail) => fail(reason));
    this.#calls.clear();
  }
}
