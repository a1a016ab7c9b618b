// Names on the map. Each keeps clear of the other names and of every vehicle, and has a line to its own.

const MOST_LABELS = 40;
const LONGEST_LABEL = 24;
const LABEL_HEIGHT = 15;
/** How many pixels from its vehicle a name is tried, and in how many directions. */
const LABEL_GAPS = [4, 18, 34, 52, 72, 96, 124];
const LABEL_DIRECTIONS = 16;
/** Vehicles within so many pixels are a crowd, which a name points away from. */
const CROWD = 120;

/** @typedef {{ x: number, y: number, radius: number }} Spot */
/** @typedef {{ spot: Spot, text: string, className: string }} Label */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box By its middle. */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(a: Box, b: Box) => boolean} */
const boxesMeet = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

/** @type {(box: Box, spot: Spot) => boolean} */
const covers = (box, { x, y, radius }) =>
  Math.hypot(Math.max(Math.abs(x - box.x) - box.width / 2, 0), Math.max(Math.abs(y - box.y) - box.height / 2, 0)) < radius;

/**
 * Whether the line from a vehicle to its name passes through a box.
 * @param {Spot} from
 * @param {Box} to
 * @param {Box} box
 */
function crosses(from, to, box) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const around = { x: from.x + dx / 2, y: from.y + dy / 2, width: Math.abs(dx), height: Math.abs(dy) };
  const aside = Math.abs(dx * (box.y - from.y) - dy * (box.x - from.x));
  return boxesMeet(around, box) && 2 * aside < Math.abs(dx) * box.height + Math.abs(dy) * box.width;
}

/**
 * Places for a name, the nearest first, and of those the one that points most away from the crowd.
 * @param {Spot} spot
 * @param {number} width
 * @param {Spot[]} spots
 * @returns {Generator<Box>}
 */
function* placesAround(spot, width, spots) {
  const crowd = spots.filter(({ x, y }) => Math.hypot(x - spot.x, y - spot.y) < CROWD);
  const [awayX, awayY] = crowd.reduce(([x, y], other) => [x + spot.x - other.x, y + spot.y - other.y], [0, 0]);
  const away = Math.atan2(awayY, awayX);
  for (const gap of LABEL_GAPS) {
    for (let turn = 0; turn < LABEL_DIRECTIONS; turn++) {
      const angle = away + ((-1) ** turn * Math.ceil(turn / 2) * 2 * Math.PI) / LABEL_DIRECTIONS;
      const x = spot.x + Math.cos(angle) * (spot.radius + gap + width / 2);
      yield { x, y: spot.y + Math.sin(angle) * (spot.radius + gap + LABEL_HEIGHT / 2), width, height: LABEL_HEIGHT };
    }
  }
}

/**
 * A name that finds no room is left out, so the first have the best chance.
 * @param {SVGElement} layer
 * @param {Label[]} labels
 * @param {Spot[]} spots Every vehicle that is drawn.
 * @param {Box[]} reserved
 */
export function showLabels(layer, labels, spots, reserved) {
  const [{ clientWidth: width, clientHeight: height }, taken] = [layer, [...reserved]];
  const inSight = labels.filter(({ spot: { x, y } }) => x >= 0 && x <= width && y >= 0 && y <= height);
  const made = inSight.slice(0, MOST_LABELS).map(({ spot, text, className }) => {
    const name = svg("text", {}, text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text);
    return { spot, name, group: svg("g", { class: className }, name) };
  });
  layer.replaceChildren(...made.map(({ group }) => group));
  // All at once, since each measurement after a change lays the page out again.
  const lengths = made.map(({ name }) => name.getBoundingClientRect().width + 4);
  /** @param {Box} box */
  const isFree = (box) =>
    2 * Math.min(box.x, width - box.x) >= box.width &&
    2 * Math.min(box.y, height - box.y) >= box.height &&
    !taken.some((other) => boxesMeet(box, other)) &&
    !spots.some((spot) => covers(box, spot));
  /** @type {{ spot: Spot, box: Box }[]} */
  const placed = [];
  made.forEach(({ spot, name, group }, index) => {
    /** @param {Box} box */
    const isUncrossed = (box) => placed.every((other) => !crosses(spot, box, other.box) && !crosses(other.spot, other.box, box));
    const places = [...placesAround(spot, lengths[index], spots)];
    const box = places.find((box) => isFree(box) && isUncrossed(box)) ?? places.find(isFree);
    if (!box) return group.remove();
    taken.push(box);
    placed.push({ spot, box });
    name.setAttribute("x", String(box.x));
    name.setAttribute("y", String(box.y));
    // The line stops at the edge of the name.
    const [dx, dy] = [spot.x - box.x, spot.y - box.y];
    const share = Math.min(box.width / 2 / Math.abs(dx), box.height / 2 / Math.abs(dy));
    const line = svg("line", { x1: spot.x, y1: spot.y, x2: box.x + share * dx, y2: box.y + share * dy });
    group.prepend(line, svg("circle", { cx: spot.x, cy: spot.y, r: 2 }));
  });
}
