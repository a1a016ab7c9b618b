// One player's plots.
import { decades } from "../shared/chart.js";
import { $, PALETTE, digits } from "../shared/dom.js";
import { SMALLEST_SIZE } from "./causes.js";
import { LANES, UNKNOWN_SIZE, dotAt, drawLanes, drawSizes } from "./lanes.js";
import { largestOf } from "./overview.js";
import { controlText } from "./player.js";
/** @import uPlot from "uplot" */
/** @import { Correction } from "../data.js" */
/** @import { Timeline } from "../shared/chart.js" */
/** @import { Causes } from "./causes.js" */
/** @import { Player } from "./player.js" */

const TRAFFIC = [
  { label: "up", stroke: PALETTE[1] },
  { label: "down: predicted", stroke: PALETTE[7] },
  { label: "down: watched", stroke: PALETTE[4] },
  { label: "down: our headers", stroke: PALETTE[2] },
];

/** @type {(unit: string) => uPlot.Axis} */
const axisIn = (unit) => ({ values: (_, values) => values.map((value) => `${value}${unit}`) });
/** @type {(unit: string) => uPlot.Series["value"]} */
const valueIn = (unit) => (_, value) => (value === null ? "–" : `${value}${unit}`);
/** @type {(least: number) => uPlot.Scale} */
const fromZero = (least) => ({ range: (_, low, high) => [0, 1.1 * Math.max(high ?? 0, least)] });

/**
 * @param {Timeline} timeline
 * @param {Player} player
 * @param {Causes} causes
 * @param {{ picked: () => Correction | undefined, pick: (correction: Correction) => void }} choice
 */
export function plotPlayer(timeline, player, causes, choice) {
  const ticks = player.marks.map((_, index) => player.first + index);
  plotSizes(timeline, player, causes, choice);
  const lanes = {
    splits: () => LANES.map((_, lane) => LANES.length - lane - 0.5),
    values: () => LANES.map(({ name }) => name),
    grid: { show: false },
    ticks: { show: false },
  };
  timeline.plot(
    $("#timeline"),
    { ...drawnByHand(), height: 125, scale: { range: [0, LANES.length] }, axis: lanes, draw: (plot) => drawLanes(plot, player) },
    [ticks, ticks.map(() => 1)],
  );
  plotAxes(timeline, player, ticks);
  timeline.plot(
    $("#margins"),
    { height: 110, series: [{ label: "margin", stroke: PALETTE[7], value: valueIn(" ms") }], scale: fromZero(20), axis: axisIn(" ms") },
    [ticks, player.margins.map((margin) => (margin < 0 ? null : margin))],
  );
  timeline.plot(
    $("#bytes"),
    { height: 140, series: TRAFFIC.map((line) => ({ ...line, value: valueIn(" B/s") })), scale: fromZero(100), axis: axisIn(" B/s") },
    [ticks, ...TRAFFIC.map((_, column) => player.byteRates(column))],
  );
}

/** uPlot wants a series, even if it is to draw none. */
function drawnByHand() {
  return { series: [{ paths: () => null }], hasLegend: false };
}

/** @type {typeof plotPlayer} */
function plotSizes(timeline, player, causes, { picked, pick }) {
  const low = player.corrections.some(({ metres }) => metres === null) ? UNKNOWN_SIZE : SMALLEST_SIZE;
  const high = 10 ** Math.ceil(Math.log10(Math.max(largestOf(player.summary.corrections) ?? 0, 0.1)));
  $("#sizes-title").textContent = player.summary.isReporting
    ? "How far each correction moved the player, as the client reported it"
    : "How far each correction moved the player, as estimated from the server's record";
  timeline.plot(
    $("#sizes"),
    {
      ...drawnByHand(),
      height: 160,
      scale: { distr: 3, range: () => [low / 2, high * 2] },
      axis: {
        splits: () => decades(low, high),
        filter: (_, splits) => splits,
        values: (_, sizes) => sizes.map((size) => (size < SMALLEST_SIZE / 2 ? "unknown" : `${size < 2 * SMALLEST_SIZE ? "≤" : ""}${digits(size)} m`)),
      },
      draw: (plot) => drawSizes(plot, player, causes, picked()),
      clicked: (plot, left, top) => {
        const correction = dotAt(plot, player, left, top);
        if (correction) pick(correction);
        return correction !== undefined;
      },
    },
    [[timeline.first, timeline.last], [low, low]],
  );
}

/**
 * Angles have a plot of their own, if there are any.
 * @param {Timeline} timeline
 * @param {Player} player
 * @param {number[]} ticks
 */
function plotAxes(timeline, player, ticks) {
  const all = player.axisSeries();
  for (const [holder, unit, most] of /** @type {const} */ ([["#inputs", "%", 100], ["#angles", "°", 180]])) {
    const lines = all.filter(({ control }) => (control.sort === "angle") === (unit === "°"));
    /** @type {uPlot.Series[]} */
    const series = lines.map(({ control }, index) => ({
      label: control.name,
      stroke: PALETTE[(7 + 3 * index) % PALETTE.length],
      value: (_, value) => controlText(control, value),
    }));
    const axis = { ...axisIn(unit), splits: () => [-most, 0, most] };
    timeline.remove($(holder));
    if (!lines.length) continue;
    timeline.plot($(holder), { height: 130, series, scale: { range: [-most, most] }, axis }, [ticks, ...lines.map(({ values }) => values)]);
  }
}
