// Makes pages with the command, and uses them as a person does. `.ci/pages` runs this.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const { CHROMIUM, FULLCIRCLE, RECORDING, FOLDER } = process.env;
const MARKUP = `</script><img src=x onerror="window.ran=1">`;
const FILE_MARKUP = "<img src=x onerror=ran=1>";
const LINK = "--rtt 150 --jitter 10 --loss 3";
process.chdir(FOLDER);

const fullcircle = (line, ...more) => execFileSync(FULLCIRCLE, [...line.split(" "), ...more], { encoding: "utf8", stdio: "pipe" });
const pixels = (page, selector) => page.locator(selector).first().evaluate((canvas) => canvas.toDataURL());

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
});
after(() => browser.close());

// Fails if the page asks for anything but itself, logs an error, or lets markup in.
async function using(file, use) {
  const context = await browser.newContext({ offline: true, viewport: { width: 1440, height: 1000 } });
  const [page, url, faults] = [await context.newPage(), pathToFileURL(file).href, []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() !== url && !request.url().startsWith("data:") && faults.push(request.url()));
  await page.goto(url);
  await page.waitForSelector("body[data-ready]");
  await use(page);
  await page.screenshot({ path: file.replace(".html", ".png"), fullPage: true });
  assert.deepEqual([faults, await page.locator("img").count(), await page.evaluate(() => window.ran)], [[], 0, undefined]);
  await context.close();
}

test("the report has the figures, a plot of each error and a playback", async () => {
  const figures = JSON.parse(fullcircle(`lab compare tbone ${LINK} --out tbone --json`));
  await using("tbone/report.html", async (page) => {
    assert.deepEqual((await page.locator("#figures thead th").allTextContents()).slice(1), Object.keys(figures));
    const delays = await page.locator("#figures tbody tr", { hasText: "input_delay_ticks" }).locator("td").allTextContents();
    assert.deepEqual(delays, Object.values(figures).map((run) => String(run.input_delay_ticks ?? "-")));
    const plots = new Set();
    for (const error of ["remote", "jump", "prediction"]) {
      await page.selectOption("#error", error);
      plots.add(await pixels(page, "#errors canvas"));
    }
    assert.equal(plots.size, 3);
    const offs = (await page.locator(".caption").allTextContents()).map((text) => Number(text.match(/([\d.]+) m off/)[1]));
    assert.ok(offs[0] > 0.5 && offs[1] < 0.1, `own-replay and ours are ${offs} m off`);
    const [tick, picture] = [await page.inputValue("#seek"), await pixels(page, "#panes canvas")];
    await page.click("#play");
    await page.waitForFunction((tick) => document.querySelector("#seek").value > Number(tick) + 20, tick);
    await page.click("#play");
    assert.notEqual(await pixels(page, "#panes canvas"), picture);
    await page.fill("#seek", tick);
  });
});

test("clicking a correction on the timeline shows its cause and its fields", async () => {
  fullcircle(`lab run shove --rtt 150 --seconds 12 --record shove.fcr`);
  fullcircle("inspect shove.fcr --out shove.html");
  await using("shove.html", async (page) => {
    await page.click("#next");
    const tick = await page.inputValue("#seek");
    await page.click("#next");
    assert.notEqual(await page.inputValue("#seek"), tick);
    await page.dblclick("#margins .u-over");
    const [lanes, [first, last]] = [page.locator("#timeline .u-over"), await page.$eval("#seek", ({ min, max }) => [+min, +max])];
    await lanes.click({ position: { x: ((await lanes.boundingBox()).width * (tick - first)) / (last - first), y: 10 } });
    assert.equal(await page.inputValue("#seek"), tick);
    assert.equal(await page.textContent("#cause"), "Cause: an edit by the server");
    assert.match(await page.textContent("#detail"), new RegExp(`began at tick ${tick},.*they give the hash.*velocity\\[1]`));
    await page.click("#back");
    await page.waitForFunction(() => document.querySelector("#now").textContent.includes("was approved"));
  });
});

test("names stay text", async () => {
  const [vehicle, file] = [`${FILE_MARKUP}.toml`, `${FILE_MARKUP}.fcr`];
  writeFileSync(vehicle, `extends = "saloon"`);
  writeFileSync("trial.toml", `name = ${JSON.stringify(MARKUP)}\nseconds = 6\n[[vehicles]]\nvehicle = "${vehicle}"`);
  fullcircle("lab compare trial.toml --netcode snap,fullcircle --out odd");
  await using("odd/report.html", async (page) => assert.ok((await page.textContent("#title")).startsWith(MARKUP)));

  const flags = "serve --listen 127.0.0.1:0 --identity id.pem --seconds 60".split(" ");
  const server = spawn(FULLCIRCLE, [...flags, "--vehicle", vehicle, "--record", file], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit");
  try {
    const [line] = await once(createInterface(server.stdout), "line");
    fullcircle(`bots ${line.split(" ").at(-1)} --seconds 4 --name`, MARKUP);
  } finally {
    server.kill("SIGTERM");
    await ended;
  }
  fullcircle("inspect --out odd.html", file);
  await using("odd.html", async (page) => {
    assert.equal(await page.textContent("#title"), file);
    assert.ok((await page.textContent("#players")).includes(MARKUP));
    await page.fill("#seek", String(Number(await page.inputValue("#seek")) + 60));
    await page.waitForFunction((name) => document.querySelector("#now").textContent.includes(name), FILE_MARKUP);
  });
});

test("a long match of many players opens whole", async (run) => {
  fullcircle("inspect --out long.html", RECORDING);
  await using("long.html", async (page) => {
    const times = { opening: await page.evaluate(() => performance.now()) };
    const timed = async (name, act, isDone) => {
      const start = performance.now();
      await act();
      await page.waitForFunction(isDone);
      times[name] = performance.now() - start;
    };
    assert.match(await page.textContent("#about"), /600 s at 60 ticks a second · 32 players/);
    await timed("another player", () => page.locator("#players span").nth(62).click(), () => document.querySelector("#players > :last-child").ariaPressed === "true");
    await timed("seeking", () => page.fill("#seek", "35000"), () => document.querySelector("#now").textContent.includes("entity"));
    await page.locator("#players button", { has: page.locator(".faint", { hasText: /^[1-9]/ }) }).first().locator("span").first().click();
    await timed("a correction", () => page.locator("#corrections button").last().click(), () => document.querySelector("#cause"));
    assert.ok((await page.locator("body *").count()) < 2000);
    run.diagnostic(Object.entries(times).map(([name, ms]) => `${name} ${Math.round(ms)} ms`).join(", "));
  });
});
