// The picture: drawing it, saving it, steering its camera, and what is at one of its pixels.

/** @import { Pair, Picked, Send, State } from "./types.js" */
import { download, enable, onPress, part, write } from "./dom.js";
import { listen } from "./gestures.js";

/** Pixels of a drag for each radian of an orbit; and those that an arrow key stands for. */
const RADIAN = 160;
const KEY_STEP = 14;
/** The space round the box that tells of a pixel. */
const GAP = 14;

/** @param {number[]} vector */
const typed = (vector) => `[${vector.map((value) => Number(Number(value).toFixed(3))).join(", ")}]`;
/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** Puts the box beside the marker, and within the stage.
 * @param {HTMLElement} root */
function placePicked(root) {
  const box = part(root, "picked", HTMLElement);
  if (box.hidden) return;
  const stage = part(root, "stage", HTMLElement).getBoundingClientRect();
  const marker = part(root, "marker", HTMLElement).getBoundingClientRect();
  const below = marker.bottom - stage.top + GAP;
  const top = below + box.offsetHeight < stage.height ? below : marker.top - stage.top - GAP - box.offsetHeight;
  const left = marker.left - stage.left - box.offsetWidth / 2;
  box.style.left = `${clamp(left, GAP, stage.width - box.offsetWidth - GAP)}px`;
  box.style.top = `${clamp(top, 0, stage.height - box.offsetHeight)}px`;
}

/** @param {HTMLElement} root @param {Picked | null} picked */
function showPicked(root, picked) {
  const marker = part(root, "marker", HTMLElement);
  marker.hidden = part(root, "picked", HTMLElement).hidden = !picked;
  if (!picked) return;
  const { pixel, hex, linear, shape } = picked;
  marker.style.setProperty("--x", String(pixel[0] + 0.5));
  marker.style.setProperty("--y", String(pixel[1] + 0.5));
  if (marker.dataset.pixel !== String(pixel)) marker.scrollIntoView({ block: "nearest", inline: "nearest" });
  marker.dataset.pixel = String(pixel);
  part(root, "swatch", HTMLElement).style.background = hex;
  write(part(root, "color", HTMLElement), `${hex} at ${pixel.join(", ")}\n${typed(linear)}`);
  write(part(root, "place", HTMLElement), shape ? `${shape.place}, at ${typed(shape.point)}` : "The background");
  write(part(root, "source", HTMLElement), shape?.source ?? "");
  placePicked(root);
}

/** @param {HTMLElement} root @param {Send} send */
export function mountStage(root, send) {
  const canvas = part(root, "picture", HTMLCanvasElement);
  const frame = part(root, "frame", HTMLElement);
  const scroller = part(root, "scroller", HTMLElement);
  const size = part(root, "size", HTMLSelectElement);
  const save = part(root, "save", HTMLElement);
  let picture = { width: 1, height: 1, name: "" };
  /** @type {Blob | null} */
  let png = null;
  /** Where the arrow keys move the marker from. @type {Pair | null} */
  let pixel = null;

  const isFitted = () => size.value === "0";
  /** @param {Pair | null} wanted */
  const pick = (wanted) => {
    pixel = wanted && [
      clamp(Math.floor(wanted[0]), 0, picture.width - 1),
      clamp(Math.floor(wanted[1]), 0, picture.height - 1),
    ];
    send({ pick: pixel });
  };
  /** @param {Pair} point In the window. */
  const tap = ([x, y]) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    pick([((x - left) / width) * picture.width, ((y - top) / height) * picture.height]);
  };
  // A picture that is looked at closely is moved about, and its camera left alone.
  /** @param {Pair} step */
  const drag = ([right, down]) =>
    isFitted() ? send({ orbit: [-right / RADIAN, down / RADIAN] }) : scroller.scrollBy(-right, -down);
  /** @param {Pair} step */
  const slide = ([right, down]) =>
    isFitted() ? send({ pan: [-right / canvas.clientHeight, down / canvas.clientHeight] }) : drag([right, down]);
  listen(canvas, {
    drag,
    slide,
    tap,
    zoom(factor) {
      if (isFitted()) send({ zoom: factor });
      return isFitted();
    },
    arrow([right, down], isShifted) {
      const pixels = isShifted ? 20 : 1;
      if (pixel) pick([pixel[0] + right * pixels, pixel[1] + down * pixels]);
      else (isShifted ? slide : drag)([-right * KEY_STEP, -down * KEY_STEP]);
    },
    enter() {
      const { left, top, width, height } = (isFitted() ? canvas : scroller).getBoundingClientRect();
      if (pixel) pick(null);
      else tap([left + width / 2, top + height / 2]);
    },
    escape: () => pick(null),
  });

  size.addEventListener("change", () => {
    frame.classList.toggle("actual", !isFitted());
    frame.style.setProperty("--zoom", String(Number(size.value) / devicePixelRatio));
    const [x, y] = pixel ? [pixel[0] / picture.width, pixel[1] / picture.height] : [0.5, 0.5];
    scroller.scrollTo(
      x * scroller.scrollWidth - scroller.clientWidth / 2,
      y * scroller.scrollHeight - scroller.clientHeight / 2,
    );
    placePicked(root);
  });
  scroller.addEventListener("scroll", () => placePicked(root));
  new ResizeObserver(() => placePicked(root)).observe(scroller);
  onPress(part(root, "unpick", HTMLElement), () => {
    canvas.focus();
    pick(null);
  });
  // A sketch is smaller than the picture, and nothing to keep. The wish waits for the next one of full size.
  let isToBeSaved = false;
  const saveIfFull = () => {
    write(save, isToBeSaved && canvas.width < picture.width ? "Saving…" : "Save");
    if (!png || !isToBeSaved || canvas.width < picture.width) return;
    isToBeSaved = false;
    download(png, picture.name);
  };
  onPress(save, () => {
    isToBeSaved = true;
    saveIfFull();
  });

  return {
    /** @param {Blob} blob */
    async draw(blob) {
      const bitmap = await createImageBitmap(blob);
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
      bitmap.close();
      png = blob;
    },
    /** @param {State} state @param {boolean} isCurrent */
    show(state, isCurrent) {
      frame.hidden = !state.picture;
      enable(save, Boolean(png && state.picture));
      picture = state.picture ?? picture;
      frame.style.setProperty("--width", String(picture.width));
      frame.style.setProperty("--height", String(picture.height));
      frame.classList.toggle("stale", state.hasErrors);
      if (isCurrent) pixel = state.picked?.pixel ?? null;
      showPicked(root, state.picked);
      saveIfFull();
    },
    hidePicked: () => showPicked(root, null),
  };
}
