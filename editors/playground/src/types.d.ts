// The records that cross between the page and the engine. Places in a text count UTF-16 units.

import type { Controls, Edit, Report } from "../../../src/preview/page/types.js";

export interface Range {
  from: number;
  to: number;
}

export type { Edit };

/** A dropped file. Other bytes have another id. */
export interface Dropped {
  path: string;
  id: string;
  size: number;
  blob: Blob;
}

export interface Job {
  text: string;
  files: Dropped[];
  /** The values of `param`s that are not at the top of the script, and so cannot be written into it. */
  tuned: [name: string, text: string][];
  frame: number;
  /** The most pixels on the picture's longer side, and the most samples. */
  side: number | null;
  samples: number | null;
}

export interface PlacedReport extends Report {
  range: Range | null;
  fix: { title: string; edit: Edit } | null;
}

export interface Outcome {
  reports: PlacedReport[];
  printed: string[];
  /** What the names at the top of the script held. Only the engine reads it. */
  values: unknown[];
  /** There is none after a mistake. `bytes` is the memory that a worker needs for it. */
  scene: { width: number; height: number; controls: Controls; bytes: number } | null;
}

/** How a painter's shard stands. */
export interface Standing {
  /** From 0 to 1. */
  progress: number;
  /** What only rendering finds out. */
  reports: PlacedReport[];
  /** Why the GPU does not render it. */
  refusal: string | null;
}

export interface Completions {
  range: Range;
  /** The likeliest first. A snippet has places to fill in, as `${1:this}`. */
  offers: { label: string; icon: string; detail: string; doc: string; plain: string; snippet: string | null; tier: number }[];
}

export interface Hover {
  range: Range;
  /** In Markdown. */
  doc: string;
}

export interface Swatch {
  range: Range;
  hex: string;
}

export type Rewrite = Edit | "elsewhere" | "malformed";

/** An entry of `gallery.json`, which `build/gallery.js` writes. */
export interface Example {
  name: string;
  caption: string;
  picture: string;
  /** The data files that it reads. */
  files: string[];
}
