// The report's table, and the words that go with it.
import { $, counted, digits, make, swatch, warning } from "../shared/dom.js";
/** @import { Comparison, Row, Run } from "../data.js" */

/** @typedef {(run: Run) => string} ColourOf */

/** @param {string} text */
const footnote = (text) => make("div", { className: "faint note" }, text);

/**
 * @param {Comparison} data
 * @param {ColourOf} colourOf
 */
export function showFigures({ rows, runs }, colourOf) {
  const heads = runs.map((run) =>
    make(
      "th",
      { scope: "col" },
      make("span", { className: "name", title: run.about }, swatch(colourOf(run)), run.netcode),
      footnote(run.measured ? `${digits(run.measured)} s measured` : "not measured"),
      run.caveat && runs.length > 1 ? footnote("not ranked") : "",
    ),
  );
  const lines = rows.map((row) => lineOf(row, runs));
  $("#figures").append(make("thead", {}, make("tr", {}, make("th"), ...heads)), make("tbody", {}, ...lines));
  $("#ranking").hidden = $("#readings").hidden = runs.length === 1;
  for (const run of runs) {
    const { netcode, caveat, figures } = run;
    if (caveat) $("#unranked").append(warning(`${netcode}${runs.length > 1 ? " is not ranked" : ""}: ${caveat}.`));
    $("#remarks").append(...[...figures.failures, ...figures.shortfalls].map((line) => warning(`${netcode}: ${line}`)));
    $("#architectures").append(make("dt", {}, swatch(colourOf(run)), netcode), make("dd", {}, run.about));
  }
  const ours = runs.find(({ netcode, measured }) => netcode === "fullcircle" && measured);
  const causes = Object.entries(ours?.figures.correction_causes ?? {}).map(([cause, count]) => `${cause.replace("_", " ")} ${digits(count, 6)}`);
  if (ours) $("#remarks").append(make("p", {}, `Corrections under fullcircle, by cause: ${causes.join(", ")}.`));
}

/**
 * @param {Row} row
 * @param {Run[]} runs
 */
function lineOf({ figure, about, cells, samples }, runs) {
  // A narrow screen may break a name after each of its words.
  const name = figure.split(/(?<=[_.])/).flatMap((word) => [word, make("wbr")]);
  const values = cells.map(([text, isBest], index) => {
    const [count, className] = [samples[index], isBest ? "best" : runs[index].caveat ? "unranked" : ""];
    return make("td", { className }, make("span", { className: "value" }, text), count === null ? "" : footnote(counted(count, "sample")));
  });
  return make("tr", {}, make("th", { scope: "row" }, make("span", { className: "name" }, ...name), footnote(about)), ...values);
}
