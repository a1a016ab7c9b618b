// The report of a comparison.
import assert from "node:assert/strict";
import { NARROW, check } from "./browsers.js";
import { MARKUP, oddReport, slowTbone, tbone } from "./runs.js";
import { assertNear, numberIn } from "./visit.js";

/** By figure, a cell for each architecture. */
async function cellsOf(visit) {
  const rows = await visit.page.$$eval("#figures tbody tr", (all) =>
    all.map((row) => [
      row.querySelector(".name").textContent,
      [...row.querySelectorAll("td")].map((cell) => ({
        text: cell.querySelector(".value").textContent,
        note: cell.querySelector(".note")?.textContent,
        isBest: cell.matches(".best"),
      })),
    ]),
  );
  return new Map(rows);
}

check("the report has the run's figures, and explains them", async (open) => {
  const { page, figures } = tbone();
  const visit = await open(page);
  const [netcodes, cells] = [Object.keys(figures), await cellsOf(visit)];
  assert.deepEqual([await visit.texts("#figures thead .name"), await visit.texts("#architectures dt")], [netcodes, netcodes]);
  assert.equal(new Set(await visit.texts("#architectures dd")).size, netcodes.length);
  assert.match(await visit.text("#key"), /p50 is the median\. p95 and p99 are/);
  for (const [name, row] of cells) {
    const [[key, part], { text, note }] = [name.split("."), row.at(-1)];
    const value = part ? figures.fullcircle[key]?.[part] : figures.fullcircle[key];
    if (typeof value === "number") assertNear(Number(text), value, value / 100 + 1e-4, name);
    else assert.equal(text, { true: "yes", false: "no" }[value] ?? "-", name);
    assert.equal(note && numberIn(note), figures.fullcircle[key]?.count, name);
  }
  const shown = [...cells.keys()].map((name) => name.split(".")[0]);
  const wanted = ["contact_correction_m", "contact_correction_deg", "prop_error_m", "wire_up_bytes_per_s", "wire_down_bytes_per_s"];
  assert.deepEqual(wanted.filter((key) => !shown.includes(key)), []);
  await visit.screenshot();
});

check("the report plots each error where it was measured, and plays back", async (open) => {
  const { page, figures } = tbone();
  const visit = await open(page);
  // It opens at the worst prediction of the architecture on the left.
  await visit.hover("#title");
  const worst = figures["own-replay"].prediction_error_m.max;
  assertNear(numberIn((await visit.legend("#errors"))["own-replay"]), worst, worst / 100);
  const [theirs, ours] = (await visit.texts(".caption")).map((text) => Number(text.match(/([\d.]+) m off/)[1]));
  assert.ok(theirs > ours, `own-replay and ours are ${theirs} and ${ours} m off`);

  const plots = new Set();
  for (const error of ["remote", "jump", "prediction"]) {
    await visit.select("#error", error);
    plots.add(await visit.pixels("#errors canvas"));
    // Nothing is measured in a player's first 3 s.
    const [colour, warmUp] = [await visit.colourOf("#errors .u-series:last-child"), await visit.shareOf(170)];
    assert.deepEqual(await visit.heightsOf("#errors", colour, 0, warmUp), [], error);
    assert.notDeepEqual(await visit.heightsOf("#errors", colour, warmUp, 1), [], error);
    await visit.hover("#errors .u-over", warmUp / 2);
    assert.equal((await visit.legend("#errors")).fullcircle, "not measured");
    await visit.hover("#error");
  }
  assert.equal(plots.size, 3);

  const [tick, picture] = [await visit.tick(), await visit.pixels("#panes canvas")];
  await visit.drag("#panes canvas", [0.3, 0.5], [0.6, 0.5]);
  assert.ok((await visit.pixels("#panes canvas")) !== picture, "the map did not pan");
  await visit.click("#panes .reset");
  assert.ok((await visit.pixels("#panes canvas")) === picture, "the map did not reset");
  await visit.click("#play");
  await visit.page.waitForFunction((tick) => document.querySelector("#seek").valueAsNumber > tick + 20, {}, tick);
  await visit.settle();
  assert.ok((await visit.pixels("#panes canvas")) !== picture, "the map did not play");
});

check("a run that measured nothing wins nothing, and the heading has the whole link", async (open) => {
  const { page, figures } = slowTbone();
  assert.ok(figures.fullcircle.exact_share === null && figures.snap.exact_share !== null, "only ours should fail to join");
  const visit = await open(page);
  const rows = [...(await cellsOf(visit)).values()];
  assert.deepEqual(new Set(rows.map((row) => `${row.at(-1).text} ${row.at(-1).isBest}`)), new Set(["- false"]));
  assert.match(await visit.text("#unranked"), /fullcircle is not ranked: it was not measured/);
  assert.match(await visit.text("#no-line"), /Not measured: fullcircle/);
  assert.ok(!("fullcircle" in (await visit.legend("#errors"))));
  for (const condition of ["64 kbit/s", "2% reordered", "1% duplicated", "50 frames a second"]) {
    assert.ok((await visit.text("#about")).includes(condition), condition);
  }
  await visit.screenshot();
});

check("on a narrow screen the names of the rows and columns stay in sight", async (open) => {
  for (const size of NARROW) {
    const visit = await open(tbone().page, size);
    await visit.assertFitsWidth();
    await visit.page.$eval(".figures", (table) => {
      table.scrollIntoView();
      table.scrollTo(table.scrollWidth, table.scrollHeight);
    });
    await visit.settle();
    const last = ["tbody tr:last-child th", "tbody tr:last-child td:last-child", "thead th:last-child"];
    const inSight = await Promise.all(last.map((cell) => visit.isInSight(`#figures ${cell}`)));
    assert.deepEqual(inSight, [true, true, true], `at ${size.width} px`);
    await visit.screenshot();
    await visit.reveal("#panes > :last-child .map");
    assert.ok(await visit.isInSight("#play"), "the playback's controls are out of sight");
  }
});

check("a scenario's name stays text", async (open) => {
  const visit = await open(oddReport().page);
  assert.ok((await visit.text("#title")).startsWith(MARKUP));
});
