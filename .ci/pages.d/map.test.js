// The inspector's map.
import assert from "node:assert/strict";
import { NARROW, check } from "./browsers.js";
import { pileup, pileupPlaces, shove } from "./runs.js";
import { assertNear } from "./visit.js";

/** Each name on the map: its box, the dot that it points to, and where its line leaves it. */
function labelsOf(visit) {
  return visit.page.$$eval("#labels g", (groups) =>
    groups.map((group) => {
      const [text, line] = [group.querySelector("text"), group.querySelector("line")];
      const [{ x, y, width, height }, at] = [text.getBBox(), (name) => Number(line.getAttribute(name))];
      return { name: text.textContent, box: { x, y, width, height }, dot: [at("x1"), at("y1")], end: [at("x2"), at("y2")] };
    }),
  );
}

const isWithin = ([x, y], box, margin) =>
  x >= box.x - margin && x <= box.x + box.width + margin && y >= box.y - margin && y <= box.y + box.height + margin;

check("in a crash, each driver's name is clear of the rest, and points to that driver's car", async (open) => {
  const visit = await open(pileup().page);
  const entities = new Map();
  await visit.seek(300);
  for (const name of await visit.texts("#players button > :first-child")) {
    await visit.choose(name);
    entities.set(name, (await visit.text("#now")).match(/entity (\d+)/)[1]);
  }
  // The tick at which the cars are closest together.
  const spread = (tick) => {
    const places = [...pileupPlaces(tick).values()];
    return places.flatMap(([x, z]) => places.map((other) => Math.hypot(x - other[0], z - other[1]))).reduce((a, b) => a + b);
  };
  const [tick] = Array.from({ length: 20 }, (_, step) => 300 + 20 * step).map((tick) => [tick, spread(tick)]).sort((a, b) => a[1] - b[1])[0];
  await visit.seek(tick);
  await visit.screenshot();

  const [labels, places] = [await labelsOf(visit), pileupPlaces(tick)];
  assert.deepEqual(labels.map(({ name }) => name).sort(), [...entities.keys()].sort());
  const fromFirst = (points) => points.map(([x, y]) => [x - points[0][0], y - points[0][1]]);
  const [dots, cars] = [labels.map(({ dot }) => dot), labels.map(({ name }) => places.get(entities.get(name)))].map(fromFirst);
  const pixelsAMetre = Math.hypot(...dots.flat()) / Math.hypot(...cars.flat());
  labels.forEach(({ name, box, end }, index) => {
    const miss = Math.hypot(...[0, 1].map((axis) => dots[index][axis] / pixelsAMetre - cars[index][axis]));
    assert.ok(miss < 0.7, `the dot of ${name} is ${miss} m from the car`);
    assert.ok(isWithin(end, box, 8), `the line of ${name} does not reach it`);
    assert.ok(labels.every(({ dot }) => !isWithin(dot, box, pixelsAMetre)), `${name} is on a car`);
    const meets = ({ box: other }) => Math.abs(other.y - box.y) < box.height - 2 && other.x < box.x + box.width && box.x < other.x + other.width;
    assert.equal(labels.filter(meets).length, 1, `${name} is on another name`);
  });
});

check("the map pans, zooms about the pointer, and resets", async (open) => {
  const visit = await open(shove().page);
  await visit.seek(500);
  const [own, map] = [async () => (await labelsOf(visit))[0].dot, await visit.box("#map canvas")];
  const [picture, start] = [await visit.pixels("#map canvas"), await own()];
  await visit.drag("#map canvas", [0.3, 0.4], [0.5, 0.6]);
  const panned = await own();
  assertNear(panned[0] - start[0], 0.2 * map.width, 2);
  assertNear(panned[1] - start[1], 0.2 * map.height, 2);

  const unzoomed = await visit.pixels("#map canvas");
  await visit.hover("#map canvas", panned[0] / map.width, panned[1] / map.height);
  await visit.page.mouse.wheel({ deltaY: -100 });
  await visit.page.waitForFunction((old) => document.querySelector("#map canvas").toDataURL() !== old, {}, unzoomed);
  await visit.settle();
  (await own()).forEach((pixels, axis) => assertNear(pixels, panned[axis], 2, "the car under the pointer"));

  // Once panned, it stays over the ground and lets the car drive on.
  await visit.seek(506);
  assert.ok(Math.hypot(...(await own()).map((pixels, axis) => pixels - panned[axis])) > 4);
  await visit.seek(500);
  await visit.click("#map .reset");
  assert.ok((await visit.pixels("#map canvas")) === picture, "the map is not as it was");
});

check("on a narrow screen the map is in sight of every control", async (open) => {
  for (const size of NARROW) {
    const visit = await open(pileup().page, size);
    await visit.assertFitsWidth();
    for (const control of ["#play", "#players button", "#next", "#corrections button", "#zoom-in", "#bytes .u-over", "#sizes .u-over"]) {
      await visit.reveal(control);
      const inSight = await Promise.all([control, "#map", "#seek"].map((selector) => visit.isInSight(selector)));
      assert.deepEqual(inSight, [true, true, true], `${control} at ${size.width} px`);
    }
    await visit.seek(450);
    await visit.reveal("#sizes");
    await visit.screenshot();
  }
});
