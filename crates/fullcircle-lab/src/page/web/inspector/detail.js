// All that is known of one correction.
import { digits, make, swatch, tableOf } from "../shared/dom.js";
import { sizeText } from "./causes.js";
import { crewsAt, seatAt } from "./player.js";
/** @import { Correction, Differences, Reading } from "../data.js" */
/** @import { Causes } from "./causes.js" */
/** @import { Player } from "./player.js" */

const SOURCES = {
  client: "The client gave these values itself.",
  proved: "These values were worked out from the recording, and they give the hash that the client sent.",
  estimated: "These values were worked out from the recording. They do not give the hash that the client sent, so they are an estimate.",
  astray: "The replay is not known to be the match here, so neither the size nor the fields can be worked out.",
};

/**
 * @param {Correction} correction
 * @param {Player} player
 * @param {Causes} causes
 * @param {(tick: number) => void} go
 */
export function detailOf(correction, player, causes, go) {
  const [{ name, colour }, { origin, tables }] = [causes.of(correction.cause), correction];
  const parts = [
    make("h2", { id: "cause" }, swatch(colour), `Cause: ${name}`),
    make("p", { id: "size" }, sizeSentence(correction, player)),
  ];
  if (origin) {
    const [tick, entity] = origin;
    const link = make("button", { id: "to-origin", onclick: () => go(tick) }, "Go there");
    const isShown = tick >= player.data.film.first && tick <= player.data.film.last;
    parts.push(make("p", {}, `It began at tick ${tick}, with ${entityName(entity, tick, player)}. `, isShown ? link : ""));
  }
  parts.push(make("p", { className: "faint small" }, provenance(correction, player)));
  return [...parts, ...tables.flatMap((differences) => tabulate(differences, player))];
}

/**
 * @param {Correction} correction
 * @param {Player} player
 */
function sizeSentence({ metres, ticks: [first, last] }, { summary }) {
  const size = sizeText(metres, summary.isReporting);
  if (summary.isReporting) return `It moved the player ${size}, when the client replayed ticks ${first} to ${last}.`;
  const wrong = first === last ? `The client's hash was wrong at tick ${first}.` : `The client's hashes were wrong from tick ${first} to ${last}.`;
  return metres === null ? `${wrong} How far it was moved is unknown.` : `${wrong} That is estimated to have moved it ${size}.`;
}

/**
 * @param {Correction} correction
 * @param {Player} player
 */
function provenance({ cause, source, tables, isCounted }, { summary }) {
  if (!cause) return "These ticks are the rest of a longer run of wrong ones, and the recording does not say what kept it going.";
  if (summary.isReporting) {
    const fields = tables.length ? SOURCES.client : "The client's fields were not recorded.";
    return isCounted ? fields : `${fields} The run's figures leave this correction out.`;
  }
  if (!isCounted) return "These ticks are the rest of a run that began before this page. Give inspect an earlier --from for its size and fields.";
  if (tables.length || source === "astray") return SOURCES[source];
  return cause === "divergence"
    ? "The recording has only the client's hash. The client has the fields, in Client::correction."
    : "The fields could not be worked out from the recording.";
}

/**
 * @param {string} entity
 * @param {number} tick
 * @param {Player} player
 */
function entityName(entity, tick, { data, summary }) {
  const shownTick = Math.min(Math.max(tick, summary.first), summary.first + summary.ticks - 1);
  if (entity === seatAt(summary, shownTick)?.[0]) return `the player's own entity ${entity}`;
  const crew = crewsAt(data.players, shownTick).get(entity);
  return crew ? `entity ${entity} (${crew.join(", ")})` : `entity ${entity}`;
}

/**
 * @param {Differences} differences
 * @param {Player} player
 */
function tabulate({ entity, tick, readings }, player) {
  const table = tableOf(["field", "predicted", "should be", "difference"], readings.map(cellsOf));
  return [make("h3", {}, `At tick ${tick}, in ${entityName(entity, tick, player)}`), make("div", { className: "scrolls" }, table)];
}

/** @param {Reading} reading */
function cellsOf({ name, unit, values, difference }) {
  if (unit === "button") return [name, ...(values ?? [null, null]).map((value) => (value === null ? "–" : value ? "held" : "released")), ""];
  const suffix = ["", "%", "°"].includes(unit) ? unit : ` ${unit}`;
  // Enough decimals to tell the two apart.
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(Math.abs(difference))), 0), 7);
  const both = values?.map((value) => `${Number(value.toFixed(decimals))}${suffix}`) ?? ["–", "–"];
  return [name, ...both, `${difference > 0 ? "+" : ""}${digits(difference)}${suffix}`];
}
