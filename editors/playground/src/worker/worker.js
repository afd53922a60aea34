// A worker: the engine, and the functions that the page calls it by. `engine/src/lib.rs` has the roles.

/** @import { Completions, Dropped, Edit, Hover, Job, Outcome, Rewrite, Standing, Swatch } from "../types.js" */
/** @import { Pair, Picked, Request } from "../../../../src/preview/page/types.js" */
import { expose, transfer } from "comlink";
import instantiate, * as engine from "rts-engine";

/** The files of the last job or question. @type {Dropped[]} */
let files = [];
/** @type {engine.InitOutput} */
let bare;
/** @type {engine.Desk} */
let desk;
/** @type {engine.Lead} */
let lead;
/** It is suspended while the GPU works, if this worker has one. @type {(milliseconds: number) => boolean | Promise<boolean>} */
let advance = engine.advance;

/** The engine cannot wait for a promise in the middle of a script. */
function fetchFont() {
  const request = new XMLHttpRequest();
  request.open("GET", "font.ttf", false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error("the site has no font");
  return new Uint8Array(request.response);
}

Object.assign(globalThis, {
  rtsWorker: {
    /** @param {string} id */
    readFile(id) {
      if (id === "font") return fetchFont();
      const file = files.find((file) => file.id === id);
      if (!file) throw new Error("no such file was dropped");
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.blob));
    },
    /** @param {string} message */
    notePanic(message) {
      throw new Error(message);
    },
  },
});

/** @param {string | undefined} json */
const parsed = (json) => (json === undefined ? null : JSON.parse(json));
/** @param {Uint8Array | undefined} bytes */
const moved = (bytes) => (bytes ? transfer(/** @type {Uint8Array<ArrayBuffer>} */ (bytes), [bytes.buffer]) : null);
/** @param {Job} job */
function taken(job) {
  files = job.files;
  return JSON.stringify(job);
}

const functions = {
  /** @param {WebAssembly.Module} module */
  async start(module) {
    bare = await instantiate({ module_or_path: module });
    desk = new engine.Desk();
    lead = new engine.Lead();
  },

  // The desk
  /** @param {string} text @param {Dropped[]} dropped */
  open(text, dropped) {
    files = dropped;
    desk.open(text, JSON.stringify(files));
  },
  /** @param {number} offset @param {boolean} bySign @returns {Completions} */
  complete: (offset, bySign) => parsed(desk.complete(offset, bySign)),
  /** @param {number} offset @param {Outcome["values"]} values @returns {Hover | null} */
  hover: (offset, values) => parsed(desk.hover(offset, JSON.stringify(values))),
  /** @returns {Swatch[]} */
  swatches: () => parsed(desk.swatches()),
  /** @param {string} hex @param {string} written */
  spell: (hex, written) => engine.Desk.spell(parseInt(hex.slice(1), 16), written),
  /** @param {Blob} file */
  textOf: async (file) => engine.Desk.textOf(new Uint8Array(await file.arrayBuffer())),
  format: () => desk.format() ?? null,
  /** @param {string} name @param {string} typed @returns {Rewrite} */
  setParam: (name, typed) => parsed(desk.setParam(name, typed)),

  // The lead
  /** @param {Job} job @returns {Outcome} */
  run: (job) => parsed(lead.run(taken(job))),
  /** @param {number | null} frameSeconds */
  sketch: (frameSeconds) => moved(lead.sketch(frameSeconds)),
  sketchFiner: () => moved(lead.sketchFiner()),
  /** @param {Uint8Array[]} parts @param {boolean} isFinished */
  develop(parts, isFinished) {
    parts.forEach((part) => lead.take(part));
    return moved(lead.develop(isFinished));
  },
  /** @param {Pair} pixel @returns {Picked | null} */
  pick: ([x, y]) => parsed(lead.pick(x, y)),
  /** @param {Request[]} requests @returns {Edit[] | null} */
  steer: (requests) => parsed(lead.steer(JSON.stringify(requests))),

  // A painter
  /** @returns {Promise<boolean>} */
  async openGpu() {
    const { promising } = /** @type {any} */ (WebAssembly);
    advance = promising(bare.advance);
    return Boolean(await promising(bare.openGpu)());
  },
  /** @param {Job} job @param {number} which @param {number} of */
  begin: (job, which, of) => engine.begin(taken(job), which, of),
  /** @param {number} milliseconds @returns {Promise<Standing & { isFinished: boolean }>} */
  async advance(milliseconds) {
    const isFinished = Boolean(await advance(milliseconds));
    return { ...parsed(engine.standing()), isFinished };
  },
  stop: () => engine.stop(),
  handOver: () => moved(engine.handOver()),
};

/** @typedef {typeof functions} Functions */
expose(functions);
