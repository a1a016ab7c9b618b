// The two plots that are drawn by hand: the sizes of corrections, and the verdict on each tick.
import uPlot from "uplot";
import { INK } from "../shared/dom.js";
import { SMALLEST_SIZE } from "./causes.js";
import { RIGHT, SNAPSHOT, WRONG } from "./player.js";
/** @import { Correction } from "../data.js" */
/** @import { Causes } from "./causes.js" */
/** @import { Player } from "./player.js" */

const DOT_PIXELS = 3.5;
/** A click this near to a dot is on it. */
const DOT_REACH = 7;
/** Where a correction of unknown size is plotted. */
export const UNKNOWN_SIZE = SMALLEST_SIZE / 10;

/**
 * `least` is the fewest pixels that a mark takes, so that one wrong tick is not lost among thousands.
 * @type {{ name: string, colour: string, least: number, has: (player: Player, index: number) => unknown }[]}
 */
export const LANES = [
  { name: "wrong", colour: "#e08a3c", least: 1, has: ({ marks }, at) => marks[at] & WRONG },
  { name: "right", colour: "#4caf6d", least: 0, has: ({ marks }, at) => marks[at] & RIGHT },
  { name: "unchecked", colour: "#c3c9d2", least: 0, has: ({ marks }, at) => !(marks[at] & (RIGHT | WRONG)) },
  { name: "input late", colour: "#d1002f", least: 1, has: ({ margins }, at) => margins[at] < 0 },
  { name: "state sent", colour: "#7db4ec", least: 1, has: ({ marks }, at) => marks[at] & SNAPSHOT },
];

/**
 * @param {uPlot} plot
 * @param {Player} player
 */
export function drawLanes(plot, player) {
  const [{ ctx, bbox }, { min = 0, max = 0 }] = [plot, plot.scales.x];
  /** @param {number} index The edge before this tick of the player's. */
  const edge = (index) => plot.valToPos(player.first + index - 0.5, "x", true);
  const [from, to] = [Math.max(Math.floor(min) - player.first, 0), Math.min(max + 1 - player.first, player.marks.length)];
  // Ticks are drawn apart once they are wide enough.
  const [gap, height] = [edge(1) - edge(0) > 6 ? 1 : 0, bbox.height / LANES.length];
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  LANES.forEach(({ colour, least, has }, lane) => {
    ctx.fillStyle = colour;
    for (let at = from; at < to; at++) {
      if (!has(player, at)) continue;
      const left = edge(at);
      while (!gap && at + 1 < to && has(player, at + 1)) at++;
      ctx.fillRect(left, bbox.top + lane * height + 1, Math.max(edge(at + 1) - left - gap, least), height - 2);
    }
  });
  ctx.restore();
}

/**
 * @param {uPlot} plot
 * @param {Correction} correction
 * @param {boolean} isOnCanvas Whether in the canvas's pixels, or in CSS pixels from the plot's corner.
 * @returns {[number, number]}
 */
function dotOf(plot, { tick, metres }, isOnCanvas) {
  const size = metres === null ? UNKNOWN_SIZE : Math.max(metres, SMALLEST_SIZE);
  return [plot.valToPos(tick, "x", isOnCanvas), plot.valToPos(size, "y", isOnCanvas)];
}

/**
 * A dot for each correction. It is hollow unless the client gave the size, and has a tail if it is a stretch of
 * wrong hashes.
 * @param {uPlot} plot
 * @param {Player} player
 * @param {Causes} causes
 * @param {Correction | undefined} picked
 */
export function drawSizes(plot, player, causes, picked) {
  const [{ ctx, bbox }, radius] = [plot, DOT_PIXELS * uPlot.pxRatio];
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left - 2 * radius, 0, bbox.width + 4 * radius, ctx.canvas.height);
  ctx.clip();
  ctx.lineWidth = 1.5 * uPlot.pxRatio;
  for (const correction of player.corrections) {
    const [[x, y], { colour }] = [dotOf(plot, correction, true), causes.of(correction.cause)];
    Object.assign(ctx, { strokeStyle: colour, fillStyle: player.summary.isReporting ? colour : "#fff" });
    ctx.beginPath();
    ctx.moveTo(player.summary.isReporting ? x + radius : Math.max(plot.valToPos(correction.ticks[1], "x", true), x + radius), y);
    ctx.arc(x, y, radius, 0, 2 * Math.PI);
    ctx.fill();
    ctx.stroke();
  }
  if (picked) {
    ctx.strokeStyle = INK;
    ctx.beginPath();
    ctx.arc(...dotOf(plot, picked, true), 2 * radius, 0, 2 * Math.PI);
    ctx.stroke();
  }
  ctx.restore();
}

/**
 * The correction whose dot is under a click, if any is.
 * @param {uPlot} plot
 * @param {Player} player
 * @param {number} left
 * @param {number} top
 */
export function dotAt(plot, player, left, top) {
  let [nearest, reach] = [/** @type {Correction | undefined} */ (undefined), DOT_REACH];
  for (const correction of player.corrections) {
    const [x, y] = dotOf(plot, correction, false);
    const distance = Math.hypot(x - left, y - top);
    if (distance < reach) [nearest, reach] = [correction, distance];
  }
  return nearest;
}
