// The top of the inspector: what the recording is, its counts, and a row for each player.
import { $, contextOf, counted, digits, make, sum, swatch, tableOf, warning } from "../shared/dom.js";
import { sizeText } from "./causes.js";
import { nameOf } from "./player.js";
/** @import { Inspection, PlayerSummary } from "../data.js" */
/** @import { Causes } from "./causes.js" */

const STRIP_PIXELS = 700;

/**
 * Wrong ticks with no recorded cause are listed, but are any number of corrections.
 * @param {PlayerSummary} player
 */
const countOf = ({ corrections }) => corrections.filter(([, , cause]) => cause).length;

/** @param {Inspection} data */
export function showHeading({ title, level, film, tickRate, players, remarks, astray }) {
  /** @param {number} ticks */
  const seconds = (ticks) => Number((ticks / tickRate).toFixed(1));
  const corrections = sum(players.map((player) => countOf(player)));
  document.title = $("#title").textContent = title;
  $("#about").textContent = [
    level,
    `${seconds(film.last - film.first)} s at ${tickRate} ticks a second, from ${seconds(film.first)} s`,
    counted(players.length, "player"),
    counted(corrections, "correction"),
  ].join(" · ");
  const lines = remarks.map((remark) => `${remark[0].toUpperCase()}${remark.slice(1)}.`);
  const astrayTicks = sum(astray.map(([first, last]) => last - Math.max(first - 1, film.first)));
  if (astray.length) {
    lines.push(
      `For ${seconds(astrayTicks)} s of this page, the map is not known to be what happened: it is simulated again from the inputs, and jumps back on course at each keyframe. No sizes or fields are worked out there. Inputs, verdicts, causes and bytes are as they were recorded.`,
    );
  }
  const unexplained = sum(players.map((player) => player.unexplainedTicks));
  if (unexplained) {
    lines.push(
      `${seconds(unexplained)} s of wrong predictions have no recorded cause, so the counts leave them out. A recording in format 1 has only the first cause of a run of wrong ticks, and none has that of a run which began before it did.`,
    );
  }
  if (!players.length) lines.push("No Fullcircle client played in this stretch, so there is only the map.");
  $("#remarks").append(...lines.map(warning));
}

/**
 * @param {PlayerSummary[]} players
 * @param {Causes} causes
 */
export function showCounts(players, causes) {
  const reporting = players.filter((player) => player.isReporting).length;
  /** @type {[keyof PlayerSummary["counts"], string][]} */
  const witnesses = [
    ["reported", "Clients' replays, as the run counts"],
    ["uncounted", "Those that the run leaves out"],
    ["judged", "Wrong hashes, as the server counts"],
  ];
  const rows = witnesses.slice(reporting ? 0 : -1).map(([witness, name]) => {
    const counts = causes.all.map(({ key }) => sum(players.map((player) => player.counts[witness][key])));
    const isExact = witness !== "judged";
    const listed = players.flatMap((player) => (player.isReporting === isExact ? player.corrections : []));
    const own = listed.filter(([, , , , isCounted]) => !isExact || isCounted === (witness === "reported"));
    // The server's are not estimated where the client has said.
    return [name, ...counts.map(String), isExact || !reporting ? largestText(own, isExact) : ""];
  });
  const heads = causes.all.map(({ name, colour }) => make("span", {}, swatch(colour), name));
  $("#causes").append(tableOf(["Corrections by cause", ...heads, "largest"], rows));
  if (!reporting) {
    const text = "No client's own count or sizes are in this recording. Clients usually count more than the server does, so a lab run's figures will differ.";
    $("#causes").after(make("p", { id: "no-reports", className: "faint small" }, text));
  }
}

/**
 * The largest of those whose size is known, in metres.
 * @param {PlayerSummary["corrections"]} corrections
 */
export function largestOf(corrections) {
  const sizes = corrections.flatMap(([, , , metres]) => metres ?? []);
  return sizes.length ? sizes.reduce((a, b) => Math.max(a, b)) : null;
}

/**
 * @param {PlayerSummary["corrections"]} corrections
 * @param {boolean} isExact
 */
function largestText(corrections, isExact) {
  const [largest, hasUnknown] = [largestOf(corrections), corrections.some(([, , , metres]) => metres === null)];
  if (!corrections.length) return "–";
  return largest !== null && hasUnknown ? `≳ ${digits(largest, 2)} m` : sizeText(largest, isExact);
}

/**
 * Adds a player's row. `chosen` is given the tick if the click was on the row's strip of time.
 * @param {PlayerSummary} player
 * @param {Inspection} data
 * @param {Causes} causes
 * @param {(tick: number | null) => void} chosen
 */
export function addPlayerRow(player, { film }, causes, chosen) {
  const strip = make("canvas", { width: STRIP_PIXELS, height: 1 });
  const [context, pixelsATick] = [contextOf(strip), STRIP_PIXELS / (film.last - film.first + 1)];
  /** @type {(first: number, last: number, colour: string) => void} */
  const paint = (first, last, colour) => {
    context.fillStyle = colour;
    context.fillRect(Math.floor((first - film.first) * pixelsATick), 0, Math.max((last + 1 - first) * pixelsATick, 2), 1);
  };
  paint(player.first, player.first + player.ticks - 1, "#e8ebf0");
  for (const [tick, last, cause] of player.corrections) paint(tick, last, causes.of(cause).colour);
  const [checked, count] = [player.right + player.wrong, countOf(player)];
  const cells = [
    count || checked || player.isReporting ? String(count) : "–",
    largestText(player.corrections, player.isReporting),
    checked ? `${digits((100 * player.wrong) / checked)}%` : "unchecked",
  ];
  const name = make("span", { title: `${nameOf(player)}, client ${player.client}` }, nameOf(player));
  const row = make("button", { className: "players-row" }, name, ...cells.map((text) => make("span", {}, text)), strip);
  row.onclick = ({ target, offsetX }) =>
    chosen(target === strip ? film.first + (offsetX / strip.clientWidth) * (film.last - film.first) : null);
  $("#players").append(row);
  return row;
}
