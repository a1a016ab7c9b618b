// Recordings that hold less than the lab's, or more: the inspector shows what they have, and says what they lack.
import assert from "node:assert/strict";
import { check } from "./browsers.js";
import { FILE_MARKUP, MARKUP, firstGunner, firstSample, long, served, servedAstray, shove, shoveAstray } from "./runs.js";

const counts = async (visit) => (await visit.rows("#causes tbody tr")).map((row) => row.slice(1, -1).map(Number));

check("a dedicated server's recording has estimated sizes, and its names stay text", async (open) => {
  const { page, file, replayed } = await served();
  const visit = await open(page);
  assert.deepEqual(await counts(visit), [Object.values(replayed.corrections)]);
  assert.match(await visit.text("#no-reports"), /No client's own count/);
  await visit.select("#order", "size");
  await visit.click("#corrections button");
  assert.match(await visit.text("#size"), /estimated to have moved it ≈/);

  assert.equal(await visit.text("#title"), file);
  assert.ok((await visit.text("#players")).includes(MARKUP));
  assert.ok((await visit.text("#labels")).startsWith(MARKUP.slice(0, 20)));
  assert.ok((await visit.text("#now")).includes(FILE_MARKUP));
  await visit.screenshot();
});

check("format 1 opens whole, and a long run is not blamed on its first cause", async (open) => {
  const sample = await open(firstSample().page);
  assert.equal(await sample.page.$eval("#seek", ({ min, max }) => max - min), firstSample().replayed.ticks);
  assert.equal((await sample.rows("#players button")).length, 2);

  const { page, replayed } = firstGunner();
  const visit = await open(page);
  assert.deepEqual(await counts(visit), [Object.values(replayed.corrections)]);
  assert.match(await visit.text("#remarks"), /s of wrong predictions have no recorded cause/);
  await visit.choose("player 0");
  await visit.click("#timeline .u-over", 0.8, 0.1);
  assert.match(await visit.text("#now"), /was wrong/);
  assert.equal(await visit.text("#cause"), "Cause: not recorded");
  assert.equal((await visit.text("#remarks")).includes("the map is not known to be what happened"), !replayed.verified);
  await visit.screenshot();
  await visit.click("#corrections button");
  assert.equal(await visit.text("#cause"), "Cause: own input late");
});

check("a replay that is off course says so, keeps what was recorded, and estimates nothing", async (open) => {
  const facts = async (visit) => {
    await visit.seek(700);
    return [await counts(visit), await visit.rows("#corrections button"), await visit.text("#now"), await visit.text("#verdict")];
  };
  const exact = await open(shove().page);
  const recorded = await facts(exact);
  assert.deepEqual([await exact.text("#remarks"), await exact.isInSight("#approximate")], ["", false]);
  const astray = await open(shoveAstray().page);
  assert.deepEqual([shoveAstray().replayed.verified, await facts(astray)], [false, recorded]);
  assert.match(await astray.text("#remarks"), /the map is not known to be what happened/);
  assert.ok(await astray.isInSight("#approximate"));

  // With only hashes, the last correction would have to be worked out from a match that never happened.
  const hashes = await open((await servedAstray()).page);
  await hashes.click("#corrections button:last-child");
  assert.match(await hashes.text("#detail"), /How far it was moved is unknown.*neither the size nor the fields can be worked out/);
  await hashes.screenshot();
});

check("a long match of many players opens whole", async (open) => {
  const visit = await open(long().page);
  assert.match(await visit.text("#about"), /600 s at 60 ticks a second.* · 32 players/);
  await visit.click("#corrections button:last-child");
  assert.match(await visit.text("#size"), /It moved the player/);
  await visit.screenshot();
  await visit.choose("player 31");
  await visit.seek(35000);
  assert.match(await visit.text("#now"), /^Driving/);
  assert.ok((await visit.page.$$eval("body *", (all) => all.length)) < 2000);
});
