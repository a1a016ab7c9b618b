// The play button, the slider and the arrow keys.
import { $, clamp, find } from "./dom.js";
import { busyWith } from "./parcels.js";

/** @type {Record<string, number | undefined>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

export class Transport {
  isPlaying = false;
  /** Counts starts and stops, so that an earlier playing ends. */
  #turn = 0;
  #slider = find("#seek", HTMLInputElement);

  /**
   * @param {{ first: number, last: number }} ticks
   * @param {number} tickRate
   * @param {(tick: number) => Promise<unknown>} show Called with each tick that it goes to.
   */
  constructor({ first, last }, tickRate, show) {
    this.first = first;
    this.last = last;
    this.tick = first;
    this.tickRate = tickRate;
    this.show = show;
    Object.assign(this.#slider, { min: first, max: last, oninput: () => this.go(this.#slider.valueAsNumber) });
    $("#play").onclick = () => this.play(!this.isPlaying);
    $("#back").onclick = () => this.step(-1);
    $("#forward").onclick = () => this.step(1);
    // Whatever has the focus. A menu is still worked by the up and down arrows.
    addEventListener("keydown", (event) => {
      const step = ARROWS[event.key];
      if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.step(step * (event.shiftKey ? tickRate : 1));
    });
  }

  /** @param {number} tick */
  go(tick) {
    this.tick = clamp(Math.round(tick), this.first, this.last);
    this.#slider.valueAsNumber = this.tick;
    $("#clock").textContent = `${(this.tick / this.tickRate).toFixed(2)} s, tick ${this.tick}`;
    return busyWith(this.show(this.tick));
  }

  /** @param {number} ticks */
  step(ticks) {
    this.play(false);
    this.go(this.tick + ticks);
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    const turn = ++this.#turn;
    this.isPlaying = isPlaying;
    $("#play").textContent = isPlaying ? "Pause" : "Play";
    if (!isPlaying) return;
    if (this.tick === this.last) this.go(this.first);
    let [then, owed] = [performance.now(), 0];
    /** @param {number} now */
    const advance = (now) => {
      if (turn !== this.#turn) return;
      owed += (Math.max(now - then, 0) / 1000) * this.tickRate * Number(find("#speed", HTMLSelectElement).value);
      const whole = Math.floor(owed);
      [then, owed] = [now, owed - whole];
      if (whole > 0) this.go(this.tick + whole);
      if (this.tick === this.last) this.play(false);
      else requestAnimationFrame(advance);
    };
    requestAnimationFrame(advance);
  }
}
