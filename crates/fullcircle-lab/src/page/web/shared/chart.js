// Plots against ticks, which share a stretch of time and a playhead.
import uPlot from "uplot";
import { $, clamp, make } from "./dom.js";
/** @import { Transport } from "./transport.js" */

const FEWEST_TICKS = 20;
const ZOOM_STEP = 3;
/** A press that moves fewer pixels is a click. */
const DRAG_PIXELS = 4;

/**
 * @typedef {object} ChartOptions
 * @property {number} height
 * @property {uPlot.Series[]} series
 * @property {uPlot.Scale} scale Of the values.
 * @property {uPlot.Axis} axis Of the values.
 * @property {boolean} [hasLegend]
 * @property {(plot: uPlot) => void} [draw] Draws over the series.
 * @property {(plot: uPlot, left: number, top: number) => boolean} [clicked] Says whether it has dealt with a click.
 */

/**
 * Each power of ten from one to another, for a logarithmic axis.
 * @type {(low: number, high: number) => number[]}
 */
export const decades = (low, high) => Array.from({ length: Math.round(Math.log10(high / low)) + 1 }, (_, power) => low * 10 ** power);

/** The stretch that the plots show. Only the user zooms it, and it moves only to keep the playhead in sight. */
export class Timeline {
  /** @type {Map<HTMLElement, { plot: uPlot, playhead: HTMLElement, watcher: ResizeObserver }>} */
  #charts = new Map();

  /**
   * @param {Transport} transport
   * @param {number} last The last tick that has values. The playhead may not reach it.
   */
  constructor(transport, last) {
    this.transport = transport;
    this.first = transport.first;
    this.last = Math.max(last, this.first + 1);
    this.from = this.first;
    this.to = this.last;
    $("#zoom-in").onclick = () => this.#zoom(1 / ZOOM_STEP);
    $("#zoom-out").onclick = () => this.#zoom(ZOOM_STEP);
    $("#zoom-all").onclick = () => this.#show(this.first, Infinity);
    this.#show(this.first, Infinity);
  }

  /** Call when the playhead has moved. */
  follow() {
    const [{ tick }, ticks] = [this.transport, this.to - this.from];
    if (tick < this.from || tick > this.to) this.#show(tick - ticks / 2, ticks);
    this.#charts.forEach(({ plot, playhead }) => this.#mark(plot, playhead));
  }

  /**
   * Puts a plot in a holder, in the place of any that it has.
   * @param {HTMLElement} holder
   * @param {ChartOptions} options
   * @param {uPlot.AlignedData} data The ticks, and then each series.
   */
  plot(holder, { height, series, scale, axis, hasLegend = true, draw, clicked }, data) {
    this.remove(holder);
    const [{ tickRate }, playhead] = [this.transport, make("div", { className: "playhead" })];
    const seconds = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 36000, 360000];
    /** @type {uPlot.Options} */
    const options = {
      width: holder.clientWidth,
      height,
      padding: [8, 16, 0, 0],
      cursor: { y: false, sync: { key: "ticks" }, drag: { setScale: false }, bind: { dblclick: () => null } },
      scales: { x: { time: false, range: () => [this.from, this.to] }, y: scale },
      axes: [
        {
          size: 28,
          space: 64,
          incrs: seconds.map((step) => step * tickRate),
          values: (_, ticks) => ticks.map((tick) => `${Number((tick / tickRate).toFixed(2))} s`),
        },
        { size: 88, ...axis },
      ],
      series: [
        { label: "tick", value: (_, tick) => (tick === null ? "–" : String(tick)) },
        ...series.map((one) => ({ points: { show: false }, width: 1.25, ...one })),
      ],
      legend: { show: hasLegend },
      hooks: {
        draw: [(plot) => draw?.(plot), (plot) => this.#mark(plot, playhead)],
        setCursor: [(plot) => this.#readOut(plot)],
      },
    };
    const plot = new uPlot(options, data, holder);
    plot.over.append(playhead);
    this.#listen(plot, clicked);
    const watcher = new ResizeObserver(() => {
      if (holder.clientWidth && plot.width !== holder.clientWidth) plot.setSize({ width: holder.clientWidth, height });
    });
    watcher.observe(holder);
    this.#charts.set(holder, { plot, playhead, watcher });
  }

  /** @param {HTMLElement} holder */
  redraw(holder) {
    this.#charts.get(holder)?.plot.redraw(false);
  }

  /** @param {HTMLElement} holder */
  remove(holder) {
    const chart = this.#charts.get(holder);
    chart?.watcher.disconnect();
    chart?.plot.destroy();
    this.#charts.delete(holder);
  }

  /**
   * @param {uPlot} plot
   * @param {ChartOptions["clicked"]} clicked
   */
  #listen(plot, clicked) {
    /** @param {MouseEvent} event */
    const leftOf = (event) => clamp(event.clientX - plot.over.getBoundingClientRect().left, 0, plot.over.clientWidth);
    plot.over.addEventListener("mousedown", (press) => {
      if (press.button !== 0) return;
      const [left, top] = [leftOf(press), press.clientY - plot.over.getBoundingClientRect().top];
      /** @param {MouseEvent} release */
      const released = (release) => {
        this.#charts.forEach((chart) => chart.plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false));
        const [one, other] = [left, leftOf(release)].map((pixels) => plot.posToVal(pixels, "x"));
        if (Math.abs(leftOf(release) - left) >= DRAG_PIXELS) this.#select(Math.min(one, other), Math.max(one, other));
        else if (!clicked?.(plot, left, top)) this.transport.go(one);
      };
      // A drag may end outside the plot.
      addEventListener("mouseup", released, { once: true });
    });
  }

  /**
   * Zooms to a stretch, and brings the playhead into it, or the next step would leave it again.
   * @param {number} from
   * @param {number} to
   */
  #select(from, to) {
    const [middle, ticks] = [(from + to) / 2, Math.max(to - from, FEWEST_TICKS)];
    const { tick } = this.transport;
    if (tick < from || tick > to) this.transport.go(middle);
    this.#show(middle - ticks / 2, ticks);
  }

  /**
   * The playhead stays where it is on the screen.
   * @param {number} factor
   */
  #zoom(factor) {
    const [anchor, ticks] = [clamp(this.transport.tick, this.from, this.to), this.to - this.from];
    const wanted = Math.max(ticks * factor, FEWEST_TICKS);
    this.#show(anchor - ((anchor - this.from) * wanted) / ticks, wanted);
  }

  /**
   * @param {number} from
   * @param {number} ticks
   */
  #show(from, ticks) {
    const width = Math.min(ticks, this.last - this.first);
    this.from = clamp(from, this.first, this.last - width);
    this.to = this.from + width;
    const [start, end] = [this.from, this.to].map((tick) => (tick / this.transport.tickRate).toFixed(2));
    $("#stretch").textContent = `${start} to ${end} s`;
    this.#charts.forEach(({ plot }) => plot.setScale("x", { min: this.from, max: this.to }));
  }

  /**
   * @param {uPlot} plot
   * @param {HTMLElement} playhead
   */
  #mark(plot, playhead) {
    const { tick } = this.transport;
    playhead.style.left = `${(100 * (tick - this.from)) / (this.to - this.from)}%`;
    playhead.hidden = tick < this.from || tick > this.to;
    this.#readOut(plot);
  }

  /**
   * The legend has the values under the pointer, and otherwise those at the playhead.
   * @param {uPlot} plot
   */
  #readOut(plot) {
    if (!plot.legend.show || (plot.cursor.left ?? -1) >= 0) return;
    const index = plot.data[0].length ? plot.valToIdx(this.transport.tick) : -1;
    const [ticks, { tick }] = [plot.data[0], this.transport];
    const isCovered = Math.abs(ticks[index] - tick) <= (ticks[1] - ticks[0]) / 2;
    plot.setLegend({ idxs: plot.series.map(() => (isCovered ? index : null)) }, false);
  }
}
