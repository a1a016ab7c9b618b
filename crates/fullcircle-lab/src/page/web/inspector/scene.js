// The inspector's map: the server's world at one tick, around the chosen player.
import { Camera } from "../shared/camera.js";
import { $, find } from "../shared/dom.js";
import { Film } from "../shared/film.js";
import { TopView } from "../shared/map.js";
import { showLabels } from "./labels.js";
import { crewsAt } from "./player.js";
/** @import { Inspection } from "../data.js" */
/** @import { Label, Spot } from "./labels.js" */

const SCENE_METRES = 60;
const [OWN_COLOUR, VEHICLE_COLOUR, LOOSE_COLOUR] = ["#0b63c5", "#7d8898", "#b59b6a"];

export class Scene {
  /** Counts pictures, so that one that was slow to unpack does not replace a later one. */
  #turn = 0;

  /**
   * @param {Inspection} data
   * @param {() => void} redraw
   */
  constructor(data, redraw) {
    this.data = data;
    this.film = new Film(data.film);
    this.camera = new Camera(SCENE_METRES, redraw);
    this.view = new TopView($("#map"), data, this.camera);
  }

  /**
   * @param {number} tick
   * @param {string | undefined} own The chosen player's entity.
   * @param {{ entity: string, colour: string } | undefined} culprit
   */
  async show(tick, own, culprit) {
    const [turn, { data, view }] = [++this.#turn, this];
    const [things] = await Promise.all([this.film.at(tick), view.loading]);
    if (turn !== this.#turn) return;
    const [all, crews] = [[...things.values()], crewsAt(data.players, tick)];
    view.begin(things.get(own ?? "") ?? (data.players.length ? undefined : all.find(({ kind }) => data.kinds[kind].isDriven)));
    /** @type {[Label[], Spot[]]} */
    const [labels, spots] = [[], []];
    /** @type {(thing: { id: string }) => number} The player's own and the culprit are drawn last, and named first. */
    const rank = ({ id }) => 2 * Number(id === own) + Number(id === culprit?.entity);
    for (const thing of all.sort((a, b) => rank(a) - rank(b))) {
      const [{ name, isDriven }, blame] = [data.kinds[thing.kind], thing.id === culprit?.entity ? culprit : undefined];
      const fill = thing.id === own ? OWN_COLOUR : isDriven ? VEHICLE_COLOUR : LOOSE_COLOUR;
      const spot = view.draw(thing, { fill, stroke: blame?.colour ?? "#1d243080", width: blame ? 3 : 0.75 });
      const text = crews.get(thing.id)?.join(", ") ?? (blame && `${name}, entity ${thing.id}`);
      if (spot && (isDriven || text)) spots.push(spot);
      if (spot && text) labels.push({ spot, text, className: thing.id === own ? "own" : "" });
    }
    $("#approximate").hidden = !data.astray.some(([first, last]) => first <= tick && tick <= last);
    showLabels(find("#labels", SVGElement), labels.reverse(), spots, this.#furniture());
  }

  /** Where the buttons, the scale and the warning are. */
  #furniture() {
    const map = find("#labels", SVGElement).getBoundingClientRect();
    const boxes = [$("#map .map-buttons"), $("#approximate")].map((element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      return { x: left - map.left + width / 2, y: top - map.top + height / 2, width, height };
    });
    return [...boxes, { x: 40, y: map.height - 15, width: 80, height: 30 }];
  }
}
