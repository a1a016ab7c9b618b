// One player's ticks, and what can be said of them.
import { counted, digits } from "../shared/dom.js";
/** @import { Control, Inspection, PlayerSummary, PlayerTicks } from "../data.js" */

/** The bits of a tick's mark. */
export const [RIGHT, WRONG, SNAPSHOT] = [1, 2, 4];

/**
 * The lab's players are named by numbers, which would pass for entities.
 * @param {PlayerSummary} player
 */
export function nameOf({ name, client }) {
  if (/^\d+$/.test(name)) return `player ${name}`;
  return name.trim() || `client ${client}`;
}

/**
 * @param {PlayerSummary} player
 * @param {number} tick
 */
export function seatAt({ first, ticks, seats }, tick) {
  return (tick < first + ticks && seats.findLast(([from]) => from <= tick)?.[1]) || null;
}

/**
 * The names of those in each entity, the driver's first.
 * @param {PlayerSummary[]} players
 * @param {number} tick
 */
export function crewsAt(players, tick) {
  /** @type {Map<string, string[]>} */
  const crews = new Map();
  for (const player of players) {
    const [seat, name] = [seatAt(player, tick), nameOf(player)];
    if (!seat) continue;
    const others = crews.get(seat[0]) ?? [];
    crews.set(seat[0], seat[2] === 0 ? [name, ...others] : [...others, name]);
  }
  return crews;
}

/**
 * What the server's checks do and do not show.
 * @param {Player} player
 */
export function verdictOn({ summary: { ticks, right, wrong, seats, corrections, isReporting }, margins }) {
  const [checked, hasRidden] = [right + wrong, seats.some(([, seat]) => seat && seat[2] !== 0)];
  const rule = hasRidden ? " The server checks only a driver's, and not a passenger's." : "";
  const reports = isReporting ? ` The client reported ${counted(corrections.length, "correction")}.` : "";
  if (!checked) return `None of this player's predictions was checked, so they may have been wrong.${rule}${reports}`;
  const outcome = wrong ? `${wrong} of the ${checked} predictions that were checked were wrong.` : `All ${checked} predictions that were checked were right.`;
  const late = margins.filter((margin) => margin < 0).length;
  const missed = late ? ` In ${late} of them no input came in time, which may itself have brought corrections.` : "";
  const unchecked = ticks - checked ? ` Not checked: ${counted(ticks - checked, "tick")}.${missed}${rule}` : "";
  return outcome + unchecked + reports;
}

/** @type {(control: Control, value: number | null) => string} */
export const controlText = ({ sort }, value) => (value === null ? "–" : sort === "angle" ? `${value.toFixed(1)}°` : `${digits(value)}%`);

export class Player {
  /**
   * @param {Inspection} data
   * @param {PlayerSummary} summary
   * @param {PlayerTicks} ticks
   */
  constructor(data, summary, ticks) {
    this.data = data;
    this.summary = summary;
    this.first = summary.first;
    this.marks = ticks.marks;
    this.margins = ticks.margins;
    this.axes = ticks.axes;
    this.buttons = ticks.buttons;
    this.traffic = ticks.traffic;
    this.corrections = ticks.corrections;
  }

  /**
   * The correction that put a tick right, or the stretch of wrong hashes that it is in.
   * @param {number} tick
   */
  correctionOf(tick) {
    return this.corrections.find(({ ticks }) => ticks[0] <= tick && tick <= ticks[1]);
  }

  /** @param {import("../data.js").Place | null} seat */
  controlsOf(seat) {
    return (seat && seat[1] !== null && this.data.controls[seat[1]][seat[2]]) || [];
  }

  /**
   * In percent or degrees. A button is 0 or 1.
   * @param {Control} control
   * @param {number} tick
   */
  read({ sort, at, low }, tick) {
    const index = tick - this.first;
    if (sort === "button") return (this.buttons[index] >> at) & 1;
    const byte = this.axes[at][index] ?? 0;
    const signed = (byte << 24) >> 24;
    if (low) return ((signed * 16 + (((this.axes[low[0]][index] ?? 0) >> low[1]) & 15)) * 360) / 4096;
    if (sort === "angle") return ((signed * 256 + (this.axes[at + 1][index] ?? 0)) * 360) / 65536;
    return 100 * (sort === "stick" ? Math.max(signed, -127) / 127 : byte / 255);
  }

  /** Each axis through all the ticks. They go by name, since a player may change seats. */
  axisSeries() {
    /** @type {Map<string, { control: Control, values: (number | null)[] }>} */
    const series = new Map();
    const { seats, first, ticks } = this.summary;
    seats.forEach(([from, seat], index) => {
      const until = seats[index + 1]?.[0] ?? first + ticks;
      for (const control of this.controlsOf(seat).filter(({ sort }) => sort !== "button")) {
        const key = `${control.name} ${control.sort}`;
        const line = series.get(key) ?? { control, values: new Array(ticks).fill(null) };
        series.set(key, line);
        for (let tick = from; tick < until; tick++) line.values[tick - first] = this.read(control, tick);
      }
    });
    return [...series.values()];
  }

  /**
   * Bytes a second, at every tick. A plot's legend reads the nearest point, so that must be on its line.
   * @param {number} column
   */
  byteRates(column) {
    /** @type {(number | null)[]} */
    const rates = new Array(this.marks.length).fill(null);
    for (const [first, last, ...bytes] of this.traffic) {
      const rate = Math.round((bytes[column] * this.data.tickRate) / (last - first + 1));
      rates.fill(rate, Math.max(first - this.first, 0), last + 1 - this.first);
    }
    return rates;
  }

  /** @param {number} tick */
  describe(tick) {
    const [mark, margin, seat] = [this.marks[tick - this.first], this.margins[tick - this.first], seatAt(this.summary, tick)];
    if (mark === undefined) return "The player is not in the game at this tick.";
    if (!seat) return "The player has no seat at this tick.";
    const inputs = this.controlsOf(seat).flatMap((control) => {
      const value = this.read(control, tick);
      if (control.sort === "button") return value ? [`${control.name} held`] : [];
      return [`${control.name} ${controlText(control, value)}`];
    });
    const vehicle = `${seat[1] === null ? "vehicle" : this.data.kinds[seat[1]].name} (entity ${seat[0]})`;
    const verdict = mark & RIGHT ? "was right" : mark & WRONG ? "was wrong" : "was not checked";
    return [
      `${seat[2] ? `In seat ${seat[2]} of` : "Driving"} the ${vehicle}${inputs.length ? `: ${inputs.join(", ")}` : ""}.`,
      margin < 0 ? "No input came in time." : `The input was ${margin} ms early.`,
      `The prediction ${verdict}.`,
      mark & SNAPSHOT ? "Exact state was sent." : "",
    ].join(" ");
  }
}
