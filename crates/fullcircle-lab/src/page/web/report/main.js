// The report: runs of one scenario under several architectures.
import { Camera } from "../shared/camera.js";
import { Timeline } from "../shared/chart.js";
import { $, PALETTE, find } from "../shared/dom.js";
import { busyWith, start } from "../shared/parcels.js";
import { Transport } from "../shared/transport.js";
import { plotErrors } from "./errors.js";
import { showFigures } from "./figures.js";
import { addPane } from "./pane.js";
/** @import { Comparison, Run } from "../data.js" */

const PANE_METRES = 45;

/**
 * By how many ticks each run is put off, to line them up. Only ours has the level to download. A built-in scenario
 * starts once all have joined, and a file's goes by the clock. One that joined too late to be ranked sets no pace.
 * @param {Run[]} runs
 * @returns {(run: Run) => number}
 */
function lineUp(runs) {
  const latest = Math.max(0, ...runs.map(({ joined, caveat }) => (caveat ? 0 : (joined ?? 0))));
  return ({ joined, figures }) => ("limits_checked" in figures || joined === null ? 0 : Math.max(latest - joined, 0));
}

start(async (parcel) => {
  const data = /** @type {Comparison} */ (parcel);
  const { runs, tickRate, ticksAnEntry } = data;
  const [{ scenario, seed, seeds, seconds }, delayOf] = [runs[0].figures, lineUp(runs)];
  /** @param {Run} run */
  const colourOf = ({ netcode }) => PALETTE[data.netcodes.indexOf(netcode)];
  document.title = $("#title").textContent = `${scenario}: ${runs.length > 1 ? `${runs.length} architectures` : runs[0].netcode}`;
  $("#about").textContent = data.conditions.join(" · ");
  $("#one-seed").textContent = seeds > 1 ? `The plot and the playback are of seed ${seed} alone.` : "";
  $("#lined-up").hidden = runs.every((run) => !delayOf(run));
  showFigures(data, colourOf);

  const drawPanes = () => Promise.all(panes.map((draw) => draw(transport.tick)));
  /** @type {Transport} */
  const transport = new Transport(runs[0].client, tickRate, () => {
    timeline.follow();
    return drawPanes();
  });
  const timeline = new Timeline(transport, Math.round(seconds * tickRate));
  const camera = new Camera(PANE_METRES, () => busyWith(drawPanes()));
  const rival = runs.find((run) => run.netcode === "own-replay") ?? runs[0];
  const panes = [...new Set([rival, runs[runs.length - 1]])].map((run) => addPane(data, run, camera, colourOf, delayOf));
  const choice = find("#error", HTMLSelectElement);
  const plot = () => plotErrors(timeline, data, choice.value, colourOf, delayOf);
  choice.onchange = plot;
  plot();

  // It opens where there is most to see.
  const errors = rival.errors.prediction.slice(0, transport.last / ticksAnEntry).map((metres) => metres ?? 0);
  const worst = errors.reduce((worst, metres, entry) => (metres > errors[worst] ? entry : worst), 0);
  await transport.go(errors[worst] > 0 ? (worst + Math.round(delayOf(rival) / ticksAnEntry)) * ticksAnEntry : transport.last / 2);
});
