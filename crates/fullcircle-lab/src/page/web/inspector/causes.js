// How causes and sizes are written and coloured.
import { digits } from "../shared/dom.js";

const CAUSE_COLOURS = ["#d55e00", "#c9a400", "#009e73", "#7b4fc9", "#d1002f"];
const NO_CAUSE = { name: "not recorded", colour: "#5d6878" };
/** Sizes under this many metres are not told apart. */
export const SMALLEST_SIZE = 1e-4;

export class Causes {
  /** @param {[key: string, name: string][]} all */
  constructor(all) {
    this.all = all.map(([key, name], index) => ({ key, name, colour: CAUSE_COLOURS[index % CAUSE_COLOURS.length] }));
  }

  /** @param {string | null} key */
  of(key) {
    return this.all.find((cause) => cause.key === key) ?? NO_CAUSE;
  }
}

/**
 * @param {number | null} metres
 * @param {boolean} isExact
 */
export function sizeText(metres, isExact) {
  if (metres === null) return "unknown";
  if (metres < SMALLEST_SIZE) return `${isExact ? "" : "≈ "}< ${SMALLEST_SIZE} m`;
  return isExact ? `${digits(metres)} m` : `≈ ${digits(metres, 2)} m`;
}
