// Where things were in each frame.
import { clamp } from "./dom.js";
import { unpack } from "./parcels.js";
/** @import { FilmPlace, Track } from "../data.js" */

/** The frame, X, Y and Z in centimetres, the heading in quarters of a degree, and the tilt in degrees. */
const SAMPLE = 6;
const REELS_KEPT = 6;

/** @typedef {{ id: string, kind: number, x: number, y: number, z: number, heading: number, tilt: number }} Thing */

export class Film {
  /** @type {Map<number, Promise<Track[]>>} */
  #reels = new Map();

  /** @param {FilmPlace} place */
  constructor(place) {
    this.place = place;
  }

  /**
   * By id. The moment may lie between two frames.
   * @param {number} moment
   */
  async at(moment) {
    const { first, last } = this.place;
    const frame = Math.floor(clamp(moment, first, last));
    const [things, share] = [await this.#frame(frame), moment - frame];
    for (const [id, next] of share > 0 && frame < last ? await this.#frame(frame + 1) : []) {
      const thing = things.get(id);
      if (!thing) continue;
      for (const axis of /** @type {const} */ (["x", "y", "z"])) thing[axis] += (next[axis] - thing[axis]) * share;
    }
    return things;
  }

  /** @param {number} frame */
  async #frame(frame) {
    /** @type {Map<string, Thing>} */
    const things = new Map();
    const reel = await this.#reel(Math.floor((frame - this.place.first) / this.place.reelFrames));
    for (const [id, kind, until, samples] of reel) {
      let at = samples.length - SAMPLE;
      while (at >= 0 && samples[at] > frame) at -= SAMPLE;
      if (at < 0 || frame >= (until ?? Infinity)) continue;
      const [x, y, z, heading, tilt] = samples.slice(at + 1, at + SAMPLE);
      things.set(id, { id, kind, x: x / 100, y: y / 100, z: z / 100, heading: heading / 4, tilt });
    }
    return things;
  }

  /** @param {number} index */
  #reel(index) {
    const reel = this.#reels.get(index) ?? this.#load(index);
    this.#reels.set(index, reel);
    const [oldest] = this.#reels.keys();
    if (this.#reels.size > REELS_KEPT) this.#reels.delete(oldest);
    return reel;
  }

  /**
   * Its tracks, with each sample in full.
   * @param {number} index
   */
  async #load(index) {
    const tracks = /** @type {Track[]} */ (await unpack(this.place.parcel + index));
    for (const [, , , samples] of tracks) {
      for (let at = SAMPLE; at < samples.length; at++) samples[at] += samples[at - SAMPLE];
    }
    return tracks;
  }
}
