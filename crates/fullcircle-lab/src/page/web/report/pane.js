// One architecture's playback: the first player's picture over the server's world.
import { $, INK, make } from "../shared/dom.js";
import { Film } from "../shared/film.js";
import { TopView } from "../shared/map.js";
/** @import { Comparison, Run } from "../data.js" */
/** @import { Camera } from "../shared/camera.js" */
/** @import { ColourOf } from "./figures.js" */

/**
 * Returns the function that draws a tick.
 * @param {Comparison} data
 * @param {Run} first The one that it shows at first.
 * @param {Camera} camera
 * @param {ColourOf} colourOf
 * @param {(run: Run) => number} delayOf In ticks.
 */
export function addPane(data, first, camera, colourOf, delayOf) {
  const options = data.runs.map((run) => make("option", { selected: run === first }, run.netcode));
  const choice = make("select", { ariaLabel: "Architecture", onchange: camera.redraw }, ...options);
  const [holder, caption] = [make("div", { className: "map" }), make("span", { className: "faint caption" })];
  $("#panes").append(make("div", {}, make("div", { className: "bar" }, choice, caption), holder));
  const view = new TopView(holder, data, camera);
  const films = data.runs.map((run) => ({ client: new Film(run.client), server: new Film(run.server) }));
  let newest = 0;
  return async (/** @type {number} */ tick) => {
    const [turn, run, { client, server }] = [++newest, data.runs[choice.selectedIndex], films[choice.selectedIndex]];
    const frame = Math.max(tick - delayOf(run), run.client.first);
    const [moment, own] = run.moments[frame - run.client.first] ?? [frame, ""];
    const [drawn, real] = await Promise.all([client.at(frame), server.at(moment), view.loading]);
    if (turn !== newest) return;
    view.begin(real.get(own) ?? real.values().next().value);
    let worst = 0;
    for (const thing of drawn.values()) {
      const [{ isDriven }, truth] = [data.kinds[thing.kind], real.get(thing.id)];
      view.draw(thing, { fill: isDriven ? colourOf(run) + (thing.id === own ? "d0" : "70") : "#8a7a5c70" });
      if (truth && isDriven) worst = Math.max(worst, Math.hypot(thing.x - truth.x, thing.y - truth.y, thing.z - truth.z));
    }
    real.forEach((thing) => view.draw(thing, { stroke: INK, width: data.kinds[thing.kind].isDriven ? 1.5 : 0.6 }));
    const lead = Math.round(((moment - frame) / data.tickRate) * 1000);
    const when = `${Math.abs(lead)} ms ${lead < 0 ? "behind" : "ahead of"} the server`;
    caption.textContent = own ? `Drawn ${when}. The worst vehicle is ${worst.toFixed(2)} m off.` : "The player is not in the game.";
  };
}
