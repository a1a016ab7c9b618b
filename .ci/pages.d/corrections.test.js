// What the inspector says of corrections must be what the run measured.
import assert from "node:assert/strict";
import { check } from "./browsers.js";
import { gunner, pileup, pileupFrom8, shove } from "./runs.js";
import { assertNear, numberIn } from "./visit.js";

check("each correction has its size, and the largest is the run's", async (open) => {
  const { page, figures } = shove();
  const visit = await open(page);
  // The run's figures start 3 s after joining, and so before the first push.
  const listed = async () => (await visit.rows("#corrections button")).map(([time, size]) => [time, size].map(numberIn));
  const byTime = await listed();
  await visit.select("#order", "size");
  const bySize = await listed();
  assert.deepEqual(bySize.map(([, size]) => size), byTime.map(([, size]) => size).sort((a, b) => b - a));
  assert.notDeepEqual(bySize, byTime);
  const index = bySize.findIndex(([time]) => time >= 5);
  const [time, largest] = bySize[index];
  assertNear(largest, figures.correction_m.max, largest / 100, "the largest correction");

  await visit.click(`#corrections button:nth-child(${index + 1})`);
  const [tick, colour] = [await visit.tick(), await visit.colourOf("#cause")];
  assertNear(tick / 60, time, 0.01);
  assert.equal(await visit.text("#cause"), "Cause: an edit by the server");
  assert.equal(numberIn(await visit.text("#size")), largest);
  await visit.click("#next");
  assert.equal(numberIn(await visit.text("#size")), bySize[index + 1][1]);

  const heightAt = async (time) => (await visit.heightsOf("#sizes", colour, await visit.shareOf(60 * time)))[3];
  const smallest = bySize.findLast(([time, size]) => time >= 5 && size > largest / 100);
  const height = await heightAt(time);
  assert.ok(height > (await heightAt(smallest[0])), "a larger correction is not plotted higher");
  await visit.click("#sizes .u-over", await visit.shareOf(tick), 1 - height);
  assert.deepEqual([await visit.tick(), numberIn(await visit.text("#size"))], [tick, largest]);
  await visit.screenshot();
});

check("the counts by cause are the run's and the server's", async (open) => {
  for (const { page, figures, replayed } of [gunner(), pileup(), shove()]) {
    const visit = await open(page);
    const rows = await visit.rows("#causes tbody tr");
    const [counted, leftOut, judged] = rows.map((row) => row.slice(1, -1).map(Number));
    assertNear(numberIn(rows[0].at(-1)), figures.correction_m.max, figures.correction_m.max / 100 + 1e-4, "the largest");
    assert.deepEqual([counted, judged], [figures.correction_causes, replayed.corrections].map(Object.values));
    const listed = (await visit.rows("#players button")).map(([, count]) => Number(count));
    const [inAll, inRows] = [[...counted, ...leftOut], listed].map((counts) => counts.reduce((a, b) => a + b));
    assert.ok(inAll > 0 && inRows === inAll, `${inRows} are listed, of ${inAll}`);
  }
  const { late_input, wrong_guess } = gunner().replayed.corrections;
  assert.ok(wrong_guess > late_input, "the server blames a long run on its first cause");
});

check("a page that starts within a run of wrong ticks gives no all-clear", async (open) => {
  const [whole, tick, wrong] = [await open(pileup().page), 8 * 60 + 5, []];
  await whole.seek(tick);
  for (const name of await whole.texts("#players button > :first-child")) {
    await whole.choose(name);
    if ((await whole.text("#now")).includes("was wrong") && wrong.push(name) === 2) break;
  }
  assert.ok(wrong.length > 0);
  const part = await open(pileupFrom8().page);
  for (const name of wrong) {
    await part.choose(name);
    assert.match(await part.text("#verdict"), /^[1-9]\d* of the \d+ predictions that were checked were wrong/);
    assert.doesNotMatch(await part.text("#detail"), /right/);
  }
});

check("a passenger is said to be unchecked, and inputs and fields are in their units", async (open) => {
  const visit = await open(gunner().page);
  const [[passenger, , , share]] = (await visit.rows("#players button")).slice(1);
  await visit.choose(passenger);
  assert.equal(share, "unchecked");
  assert.match(await visit.text("#verdict"), /^None of this player's predictions was checked.*passenger/);
  await visit.seek(600);
  assert.match(await visit.text("#now"), /In seat 1 of the tank.*heading -?[\d.]+°.*was not checked/);
  assert.match((await visit.legend("#angles"))["gun.heading"], /^-?[\d.]+°$/);

  // Each of the two guesses the other's controls.
  const firstRows = async () => {
    const rows = [];
    for (let tick = 500; tick < 800; tick += 50) {
      await visit.seek(tick);
      rows.push(...(await visit.rows("#detail tbody tr")).map((cells) => cells.join(" ")));
    }
    return rows.join("\n");
  };
  const ofPassenger = await firstRows();
  await visit.choose("player 0");
  const ofDriver = await firstRows();
  assert.match(ofPassenger, /^(steer|throttle) -?[\d.]+% -?[\d.]+% [+-][\d.]+%$/m);
  assert.match(ofDriver, /^gun.heading -?[\d.]+° -?[\d.]+° [+-][\d.]+°$/m);
  assert.match(await visit.text("#now"), /Driving the tank.*steer -?[\d.]+%/);
  assert.doesNotMatch(ofPassenger + ofDriver, /1\/\d|buttons/);
  await visit.screenshot();
});
