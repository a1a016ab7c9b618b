// The plot of one sort of error over time, with a line for each architecture.
import { decades } from "../shared/chart.js";
import { $, digits } from "../shared/dom.js";
/** @import uPlot from "uplot" */
/** @import { Comparison, Run } from "../data.js" */
/** @import { Timeline } from "../shared/chart.js" */
/** @import { ColourOf } from "./figures.js" */

/** Metres. The scale is logarithmic, so less than this is drawn here. */
const FLOOR = 1e-4;

/**
 * A measurement between two gaps has no line, so it gets a dot.
 * @param {uPlot} plot
 * @param {number} series
 */
function loneIndices(plot, series) {
  const values = plot.data[series];
  return Array.from(values.keys()).filter((at) => values[at] !== null && (values[at - 1] ?? values[at + 1] ?? null) === null);
}

/**
 * @param {Timeline} timeline
 * @param {Comparison} data
 * @param {string} error
 * @param {ColourOf} colourOf
 * @param {(run: Run) => number} delayOf In ticks.
 */
export function plotErrors(timeline, { runs, ticksAnEntry }, error, colourOf, delayOf) {
  const ticks = Array.from({ length: Math.ceil(timeline.last / ticksAnEntry) + 1 }, (_, entry) => entry * ticksAnEntry);
  /** @param {Run} run */
  const lineOf = (run) => {
    const delay = Math.round(delayOf(run) / ticksAnEntry);
    return ticks.map((_, entry) => run.errors[error][entry - delay] ?? null).map((metres) => (metres === null ? null : Math.max(metres, FLOOR)));
  };
  // One that predicts nothing has no line, rather than a perfect one.
  const hasError = runs.filter((run) => error !== "prediction" || run.predicts);
  const lines = hasError.map((run) => ({ run, values: lineOf(run) })).filter(({ values }) => values.some((value) => value !== null));
  /** @type {(words: string, some: Run[]) => string} */
  const listed = (words, some) => (some.length ? `${words}: ${some.map(({ netcode }) => netcode).join(", ")}. ` : "");
  $("#no-line").textContent =
    listed("Not measured", hasError.filter((run) => !lines.some((line) => line.run === run))) +
    listed("With no prediction", runs.filter((run) => !hasError.includes(run)));
  const high = 10 ** Math.ceil(Math.log10(lines.flatMap(({ values }) => values).reduce((/** @type {number} */ a, b) => Math.max(a, b ?? 0), 0.1)));
  timeline.plot(
    $("#errors"),
    {
      height: 280,
      scale: { distr: 3, range: () => [FLOOR / 1.5, high] },
      axis: { splits: () => decades(FLOOR, high), filter: (_, splits) => splits, values: (_, all) => all.map((metres) => `${digits(metres)} m`) },
      series: lines.map(({ run }) => ({
        label: run.netcode,
        stroke: colourOf(run),
        width: run.netcode === "fullcircle" ? 3 : 1.5,
        points: { show: false, filter: loneIndices, size: 4 },
        value: (_, metres) => (metres === null ? "not measured" : metres === FLOOR ? `< ${FLOOR} m` : `${digits(metres)} m`),
      })),
    },
    [ticks, ...lines.map(({ values }) => values)],
  );
}
