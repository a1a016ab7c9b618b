// The inspector: which player, tick and correction are chosen, and keeping every part in step with that.
import { Timeline } from "../shared/chart.js";
import { $, make } from "../shared/dom.js";
import { busyWith, start, unpack } from "../shared/parcels.js";
import { Transport } from "../shared/transport.js";
import { Causes } from "./causes.js";
import { detailOf } from "./detail.js";
import { CorrectionList } from "./list.js";
import { addPlayerRow, largestOf, showCounts, showHeading } from "./overview.js";
import { Player, nameOf, seatAt, verdictOn } from "./player.js";
import { plotPlayer } from "./plots.js";
import { Scene } from "./scene.js";
/** @import { Correction, Inspection, PlayerSummary, PlayerTicks } from "../data.js" */

class Inspector {
  /** @type {PlayerSummary | undefined} The one last asked for, whose ticks may still be unpacking. */
  #wanted;
  /** @type {{ player: Player, list: CorrectionList } | undefined} */
  #chosen;

  /** @param {Inspection} data */
  constructor(data) {
    this.data = data;
    this.causes = new Causes(data.causes);
    this.transport = new Transport(data.film, data.tickRate, (tick) => this.#show(tick));
    this.timeline = new Timeline(this.transport, data.film.last);
    this.scene = new Scene(data, () => busyWith(this.#drawMap()));
    this.rows = data.players.map((summary) =>
      addPlayerRow(summary, data, this.causes, (tick) => busyWith(this.choose(summary, tick))),
    );
    $("#previous").onclick = () => this.#pick(this.#chosen?.list.neighbour(-1, this.transport.tick));
    $("#next").onclick = () => this.#pick(this.#chosen?.list.neighbour(1, this.transport.tick));
  }

  /**
   * @param {PlayerSummary} summary
   * @param {number | null} tick With none, the playhead stays where it is.
   */
  async choose(summary, tick) {
    this.#wanted = summary;
    const player = new Player(this.data, summary, /** @type {PlayerTicks} */ (await unpack(summary.parcel)));
    if (summary !== this.#wanted) return;
    const list = new CorrectionList(player, this.causes, (it) => this.#pick(it));
    this.#chosen = { player, list };
    this.rows.forEach((row, index) => (row.ariaPressed = String(this.data.players[index] === summary)));
    $("#player").textContent = nameOf(summary);
    $("#verdict").textContent = verdictOn(player);
    plotPlayer(this.timeline, player, this.causes, { picked: () => list.marked, pick: (it) => this.#pick(it) });
    this.#explain(undefined);
    this.scene.camera.recentre();
    await this.transport.go(tick ?? this.transport.tick);
  }

  /** @param {Correction | undefined} correction */
  #pick(correction) {
    if (!correction) return;
    this.#explain(correction);
    this.transport.play(false);
    this.transport.go(correction.tick);
  }

  /** @param {Correction | undefined} correction */
  #explain(correction) {
    if (!this.#chosen) return;
    const { player, list } = this.#chosen;
    const hint = make("p", { className: "faint" }, player.corrections.length ? "Click a correction for its cause." : "");
    list.mark(correction);
    $("#detail").replaceChildren(...(correction ? detailOf(correction, player, this.causes, (tick) => this.transport.go(tick)) : [hint]));
    this.timeline.redraw($("#sizes"));
  }

  /** @param {number} tick */
  #show(tick) {
    this.timeline.follow();
    if (this.#chosen) {
      const { player, list } = this.#chosen;
      const [{ marked }, here] = [list, player.correctionOf(tick)];
      // The detail follows the playhead into another correction, but stays while it goes over how this one came about.
      const isWithinMarked = marked && Math.min(marked.origin?.[0] ?? Infinity, marked.ticks[0], marked.tick) <= tick && tick <= marked.ticks[1];
      if (here && !isWithinMarked && !this.transport.isPlaying) this.#explain(here);
      $("#now").textContent = player.describe(tick);
    }
    return this.#drawMap();
  }

  /** @returns {Promise<void>} */
  #drawMap() {
    const [{ tick }, marked] = [this.transport, this.#chosen?.list.marked];
    const culprit = marked?.origin ? { entity: marked.origin[1], colour: this.causes.of(marked.cause).colour } : undefined;
    return this.scene.show(tick, this.#chosen && seatAt(this.#chosen.player.summary, tick)?.[0], culprit);
  }
}

start(async (parcel) => {
  const data = /** @type {Inspection} */ (parcel);
  const { players } = data;
  players.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  showHeading(data);
  const inspector = new Inspector(data);
  document.body.classList.toggle("no-players", !players.length);
  if (!players.length) return void (await inspector.transport.go(data.film.first));
  showCounts(players, inspector.causes);
  // It opens on the player who was moved farthest, or else was wrong the most.
  const [worst] = players.toSorted((a, b) => (largestOf(b.corrections) ?? 0) - (largestOf(a.corrections) ?? 0) || b.wrong - a.wrong);
  await inspector.choose(worst, worst.seats.find(([, seat]) => seat)?.[0] ?? worst.first);
  const row = inspector.rows[players.indexOf(worst)];
  $("#players").scrollTop = row.offsetTop - inspector.rows[0].offsetTop - 2 * row.offsetHeight;
});
