/** What a view is told. It keeps nothing of one state for the next. */
export interface State {
  title: string;
  status: string;
  /** Whether the picture has yet to catch up with the files or the controls. */
  isBusy: boolean;
  hasErrors: boolean;
  /** From 0 to 1. */
  progress: number;
  reports: Report[];
  printed: string[];
  /** The size is that of the finished picture, and the name is for saving it. */
  picture: { width: number; height: number; name: string } | null;
  picked: Picked | null;
  controls: Controls | null;
  /** The command that renders the picture on show, where there is such a thing. */
  command: string | null;
}

export interface Controls {
  params: Param[];
  /** The `param`s that have been changed, as lines of a script. */
  lines: string;
  camera: string;
  isCameraChanged: boolean;
  method: string;
  methods: string[];
  isMethodChanged: boolean;
  film: { frames: number; fps: number; frame: number; isPlaying: boolean } | null;
}

export interface Param {
  name: string;
  form: Form;
  /** These two are as `--set` takes them. */
  text: string;
  default: string;
  isChanged: boolean;
  /** One that is changed and not tuned has been pushed by a range that follows another. */
  isTuned: boolean;
  isRefused: boolean;
  /** Whether a script would have its text in quotes. */
  isString: boolean;
}

/** Without a range of its own, its ends go by its default. */
export type Slider = { kind: "slider"; min: number; max: number; step: number; unit: string; hasRange: boolean };
export type Menu = { kind: "menu"; choices: string[] };
export type Color = { kind: "color"; swatch: string };
export type Form = Slider | Menu | Color | { kind: "switch" | "text" | "fixed" };

export interface Report {
  isError: boolean;
  message: string;
  help: string;
  excerpts: { place: string; before: string; marked: string; after: string; label: string }[];
  trace: string[];
  /** Only a feed that can edit the script gives one. */
  fix?: { title: string; edit: Edit } | null;
}

/** Its places count UTF-16 units. */
export interface Edit {
  from: number;
  to: number;
  insert: string;
}

export type Pair = [number, number];

export interface Picked {
  pixel: Pair;
  hex: string;
  linear: number[];
  shape: { place: string; file: string; line: number; source: string; point: number[] } | null;
}

/** What a view asks for: an `Action` of `tuning.rs`, a pick, or a report's fix. */
export type Request =
  | { set: [name: string, text: string] }
  | { reset: string }
  | { method: string }
  | { orbit: Pair }
  | { pan: Pair }
  | { zoom: number }
  | { frame: number }
  | { play: boolean }
  | { pick: Pair | null }
  | { fix: Edit }
  | "resetCamera"
  | "resetMethod"
  | "resetAll";

export type Send = (request: Request) => void;

/** What a feed drives. */
export interface View {
  /** A state that is not current has yet to hear of the view's last request. */
  show(state: State, isCurrent: boolean): void;
  draw(png: Blob): Promise<void>;
  /** Keeps the picture and the texts, and takes no more changes until the next state. */
  suspend(reason: string): void;
}
