// The frame of a film that is wanted. While it plays it keeps to the clock, and skips the frames that there was no time for.

/** @import { Renderer } from "./renderer.js" */

export class Projector {
  frame = 0;
  /** How long a frame lasts, while it plays. @type {number | null} */
  frameSeconds = null;
  #timer = 0;
  #onChange;
  #renderer;

  /** @param {Renderer} renderer @param {() => void} onChange */
  constructor(renderer, onChange) {
    this.#renderer = renderer;
    this.#onChange = onChange;
  }

  /** Stops at a frame. @param {number} frame */
  hold(frame = this.frame) {
    cancelAnimationFrame(this.#timer);
    this.frame = frame;
    this.frameSeconds = null;
    this.#onChange();
  }

  play() {
    const from = this.frame;
    const since = performance.now();
    const tick = () => {
      const film = this.#renderer.scene?.controls.film;
      if (!film) return this.hold(0);
      const frame = (from + Math.floor(((performance.now() - since) / 1000) * film.fps)) % film.frames;
      this.#timer = requestAnimationFrame(tick);
      if (this.frameSeconds !== null && (frame === this.frame || !this.#renderer.isCurrent)) return;
      this.frame = frame;
      this.frameSeconds = 1 / film.fps;
      this.#onChange();
    };
    cancelAnimationFrame(this.#timer);
    tick();
  }
}
