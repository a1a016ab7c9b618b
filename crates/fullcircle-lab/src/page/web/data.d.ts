// What the Rust side packs into a page.

/** Where a film's reels are among the parcels. */
export interface FilmPlace {
  first: number;
  last: number;
  reelFrames: number;
  parcel: number;
}

/** An entity, its kind, the first frame that it is not in, and its samples, each as its change from the last. */
export type Track = [id: string, kind: number, until: number | null, changes: number[]];

export interface Outline {
  name: string;
  isDriven: boolean;
  box: [left: number, front: number, right: number, back: number];
}

export interface MapData {
  tickRate: number;
  kinds: Outline[];
  backdrop: { x: number; z: number; pixel: number; png: string } | null;
}

// The inspector.

export type Ticks = [first: number, last: number];
export type Place = [entity: string, kind: number | null, seat: number];
export type CauseCounts = Record<string, number>;

export interface Control {
  name: string;
  sort: "stick" | "lever" | "angle" | "button";
  /** Its first byte, or its bit. */
  at: number;
  /** For an angle of 12 bits: the byte that has its last four, and their shift in it. */
  low?: [number, number];
}

export interface Reading {
  name: string;
  unit: string;
  values: [predicted: number, actual: number] | null;
  difference: number;
}

export interface Differences {
  entity: string;
  tick: number;
  readings: Reading[];
}

export interface Correction {
  tick: number;
  ticks: Ticks;
  cause: string | null;
  origin: [tick: number, entity: string] | null;
  metres: number | null;
  isCounted: boolean;
  source: "client" | "proved" | "estimated" | "astray";
  tables: Differences[];
}

export interface PlayerSummary {
  client: string;
  name: string;
  first: number;
  ticks: number;
  right: number;
  wrong: number;
  seats: [from: number, place: Place | null][];
  isReporting: boolean;
  corrections: [tick: number, last: number, cause: string | null, metres: number | null, isCounted: boolean][];
  counts: Record<"reported" | "uncounted" | "judged", CauseCounts>;
  unexplainedTicks: number;
  parcel: number;
}

export interface PlayerTicks {
  marks: number[];
  margins: number[];
  /** One that is always 0 is empty. */
  axes: number[][];
  buttons: number[];
  traffic: [first: number, last: number, ...bytes: number[]][];
  corrections: Correction[];
}

export interface Inspection extends MapData {
  title: string;
  remarks: string[];
  level: string;
  /** For each kind, by seat. */
  controls: Record<string, Control[] | undefined>[];
  causes: [key: string, name: string][];
  film: FilmPlace;
  astray: Ticks[];
  players: PlayerSummary[];
}

// The report.

export interface Row {
  figure: string;
  about: string;
  cells: [text: string, isBest: boolean][];
  samples: (number | null)[];
}

export interface Run {
  netcode: string;
  about: string;
  predicts: boolean;
  measured: number;
  caveat: string | null;
  figures: {
    scenario: string;
    seed: number;
    seeds: number;
    seconds: number;
    failures: string[];
    shortfalls: string[];
    correction_causes: CauseCounts;
    limits_checked?: number;
  };
  joined: number | null;
  errors: Record<string, (number | null)[]>;
  server: FilmPlace;
  client: FilmPlace;
  moments: ([tick: number, own: string] | null)[];
}

export interface Comparison extends MapData {
  conditions: string[];
  ticksAnEntry: number;
  netcodes: string[];
  rows: Row[];
  runs: Run[];
}
