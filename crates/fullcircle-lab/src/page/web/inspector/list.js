// The list of one player's corrections, by time or by size.
import { $, find, make, swatch } from "../shared/dom.js";
import { sizeText } from "./causes.js";
/** @import { Correction } from "../data.js" */
/** @import { Causes } from "./causes.js" */
/** @import { Player } from "./player.js" */

/** It holds only so many rows at once, so that thousands of corrections cost nothing. */
const ROWS = 200;

export class CorrectionList {
  /** @type {Correction[]} */
  #sorted = [];
  /** @type {Map<Correction, HTMLElement>} */
  #rows = new Map();
  #holder = $("#corrections");
  #order = find("#order", HTMLSelectElement);

  /**
   * @param {Player} player
   * @param {Causes} causes
   * @param {(correction: Correction) => void} pick
   */
  constructor(player, causes, pick) {
    this.player = player;
    this.causes = causes;
    this.pick = pick;
    /** @type {Correction | undefined} */
    this.marked = undefined;
    this.#order.onchange = () => this.#sort();
    this.#sort();
  }

  /**
   * The one before or after, in the list's order. By time, that goes from the playhead unless it is on the marked one.
   * @param {-1 | 1} step
   * @param {number} tick
   */
  neighbour(step, tick) {
    const { marked } = this;
    if (marked?.tick === tick) return this.#sorted[this.#sorted.indexOf(marked) + step];
    if (this.#order.value === "size") return marked ? this.#sorted[this.#sorted.indexOf(marked) + step] : this.#sorted[0];
    return step > 0 ? this.#sorted.find((it) => it.tick > tick) : this.#sorted.findLast((it) => it.tick < tick);
  }

  /** @param {Correction | undefined} correction */
  mark(correction) {
    this.marked = correction;
    if (correction && !this.#rows.has(correction)) this.#fill(this.#sorted.indexOf(correction));
    this.#rows.forEach((row, it) => (row.ariaPressed = String(it === correction)));
    const row = correction && this.#rows.get(correction);
    if (!row) return;
    // Only the list scrolls, and only if it must, so that nothing moves from under the pointer.
    const [box, { top, bottom }] = [this.#holder.getBoundingClientRect(), row.getBoundingClientRect()];
    if (top < box.top || bottom > box.bottom) this.#holder.scrollTop += top - box.top - box.height / 2;
  }

  #sort() {
    this.#sorted = [...this.player.corrections];
    if (this.#order.value === "size") this.#sorted.sort((a, b) => (b.metres ?? -1) - (a.metres ?? -1));
    this.#fill(0);
    this.#holder.scrollTop = 0;
    // Whoever asks for the largest wants the top of the list.
    if (this.#order.value === "time") this.mark(this.marked);
  }

  /** @param {number} around */
  #fill(around) {
    const from = around - (around % ROWS);
    this.#rows = new Map(this.#sorted.slice(from, from + ROWS).map((it) => [it, this.#row(it)]));
    /** @type {(text: string, it: Correction | undefined) => HTMLElement[]} */
    const more = (text, it) => (it ? [make("button", { onclick: () => this.pick(it) }, text)] : []);
    const [before, after] = [more("More…", this.#sorted[from - 1]), more("More…", this.#sorted[from + ROWS])];
    this.#holder.replaceChildren(...before, ...this.#rows.values(), ...after);
    this.#holder.hidden = !this.#sorted.length;
  }

  /** @param {Correction} it */
  #row(it) {
    const [{ name, colour }, { isReporting }] = [this.causes.of(it.cause), this.player.summary];
    const aside = make("span", { className: "faint" }, isReporting && !it.isCounted ? " (left out by the run)" : "");
    return make(
      "button",
      { className: "corrections-row", ariaPressed: String(it === this.marked), onclick: () => this.pick(it) },
      make("span", {}, `${(it.tick / this.player.data.tickRate).toFixed(2)} s`),
      make("span", {}, sizeText(it.metres, isReporting)),
      make("span", {}, swatch(colour), it.cause ? name : "cause not recorded", aside),
    );
  }
}
