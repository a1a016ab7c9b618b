// Finding one's way through the inspector's plots, and the keys of both pages.
import assert from "node:assert/strict";
import { check } from "./browsers.js";
import { firstGunner, gunner, shove, shoveFromTheMiddle, tbone } from "./runs.js";
import { assertNear, numberIn } from "./visit.js";

check("a click within a run of wrong ticks goes to the tick that was clicked", async (open) => {
  for (const { page } of [gunner(), firstGunner()]) {
    const visit = await open(page);
    await visit.choose("player 0");
    const stretch = await visit.stretch();
    for (const [plot, tick] of [["#timeline", 400], ["#inputs", 433], ["#bytes", 371]]) {
      await visit.click(`${plot} .u-over`, await visit.shareOf(tick), 0.1);
      assertNear(await visit.tick(), tick, 1, `the tick after a click in ${plot}`);
      assert.match(await visit.text("#detail"), /^Cause/);
    }
    assert.deepEqual(await visit.stretch(), stretch);
  }
});

check("zooming keeps the place", async (open) => {
  for (const [{ page }, plot] of [[shove(), "#margins"], [tbone(), "#errors"]]) {
    const visit = await open(page);
    const whole = await visit.stretch();
    await visit.seek(420);
    const share = await visit.shareOf(420);
    for (const button of ["#zoom-in", "#zoom-in", "#zoom-out"]) {
      const before = await visit.stretch();
      await visit.click(button);
      assert.notDeepEqual(await visit.stretch(), before);
      assertNear(await visit.shareOf(420), share, 0.02, "the playhead's place");
    }
    await visit.click("#zoom-all");
    assert.deepEqual([await visit.stretch(), await visit.tick()], [whole, 420]);

    // A stretch that the playhead is not in.
    await visit.drag(`${plot} .u-over`, [0.7], [0.9]);
    const dragged = await visit.stretch();
    dragged.forEach((end, index) => assertNear(end, whole[0] + [0.7, 0.9][index] * (whole[1] - whole[0]), 3));
    await visit.press("ArrowRight");
    await visit.click(".map-buttons button");
    await visit.page.setViewport({ width: 1200, height: 1000 });
    await (plot === "#errors" ? visit.select("#error", "jump") : visit.choose("player 0"));
    assert.deepEqual(await visit.stretch(), dragged);
    await visit.hover(`${plot} .u-over`, 0.5);
    assertNear(Number((await visit.legend(plot)).tick), (dragged[0] + dragged[1]) / 2, 5, "the tick in the middle of the plot");
    await visit.click("#zoom-in");
    const [from, to] = await visit.stretch();
    assert.ok(dragged[0] < from && to < dragged[1], `${from} to ${to} is not within ${dragged}`);
  }
});

check("the arrow keys step by ticks, whatever has the focus", async (open) => {
  for (const [{ page }, menus] of [[shove(), ["#speed", "#order"]], [tbone(), ["#speed", "#error", "#panes select"]]]) {
    const visit = await open(page);
    const choices = () => visit.page.$$eval("select", (all) => all.map(({ value }) => value));
    const chosen = await choices();
    for (const control of ["#seek", ...menus]) {
      // A click would open a menu's own window, which a headless browser cannot work.
      await (control === "#seek" ? visit.click(control) : visit.page.focus(control));
      const tick = await visit.tick();
      await visit.press("ArrowRight", "Shift");
      assert.deepEqual([await visit.tick(), await choices()], [tick + 60, chosen], control);
      await visit.press("ArrowLeft");
      assert.deepEqual([await visit.tick(), await choices()], [tick + 59, chosen], control);
    }
  }
});

check("the legend of the bytes has the values of its lines", async (open) => {
  const [visit, line] = [await open(shove().page), "down: predicted"];
  const row = `#bytes .u-series:nth-child(${Object.keys(await visit.legend("#bytes")).indexOf(line) + 1})`;
  const [colour, samples, upRates] = [await visit.colourOf(row), [], []];
  // With the other lines off, nothing covers this one.
  for (const other of [2, 4, 5]) await visit.click(`#bytes .u-series:nth-child(${other}) th`);
  // Each end of the seconds around a push, whose snapshots change the rate.
  for (const tick of [550, 590, 610, 650, 670, 710]) {
    const share = await visit.shareOf(tick);
    await visit.hover("#bytes .u-over", share);
    const [height] = await visit.heightsOf("#bytes", colour, share);
    samples.push({ height, rate: numberIn((await visit.legend("#bytes"))[line]) });
  }
  const top = samples.reduce((a, b) => (b.height > a.height ? b : a));
  assert.ok(samples.some(({ rate }) => rate < 0.8 * top.rate), "the rate hardly changes");
  samples.forEach(({ height, rate }) => assertNear(height, (top.height * rate) / top.rate, 0.03, `the line's height at ${rate} B/s`));

  // With the pointer elsewhere it reads at the playhead. A page that starts within a second has that second's true rate.
  for (const { page } of [shove(), shoveFromTheMiddle()]) {
    const again = await open(page);
    await again.hover("#title");
    await again.seek(640);
    upRates.push(numberIn((await again.legend("#bytes")).up));
  }
  assert.equal(upRates[1], upRates[0]);
  assertNear(upRates[0], shove().figures.up_bytes_per_s, upRates[0] / 4, "the rate up");
});
