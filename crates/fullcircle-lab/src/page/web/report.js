
const FLOOR = 1e-4;
const decades = (low, high) => Array.from({ length: Math.round(Math.log10(high / low)) + 1 }, (_, power) => low * 10 ** power);

function showFigures({ rows, figures, runs }, colourOf) {
  const heads = runs.map(({ netcode }) => make("th", {}, swatch(colourOf(netcode)), netcode));
  const lines = rows.map(({ figure, about, cells }) =>
    make(
      "tr",
      {},
      make("th", {}, figure, make("div", { className: "faint small" }, about)),
      ...cells.map(([text, isBest]) => make("td", { className: isBest ? "best" : "" }, text)),
    ),
  );
  $("#figures").append(make("thead", {}, make("tr", {}, make("th"), ...heads)), make("tbody", {}, ...lines));
  $("#key").hidden = runs.length === 1;
  for (const [netcode, { failures, shortfalls }] of Object.entries(figures)) {
    $("#remarks").append(...[...failures, ...shortfalls].map((line) => make("p", { className: "warning" }, `${netcode}: ${line}`)));
  }
  const counts = Object.entries(figures.fullcircle?.correction_causes ?? {});
  const causes = counts.map(([cause, count]) => `${cause.replace("_", " ")} ${digits(count, 4)}`);
  if (causes.length) $("#remarks").append(make("p", {}, `Corrections under fullcircle, by cause: ${causes.join(", ")}.`));
}

function plotErrors({ runs, tickRate, ticksAnEntry, figures }, colourOf, transport) {
  const error = $("#error").value;
  const length = Math.ceil((Object.values(figures)[0].seconds * tickRate) / ticksAnEntry);
  const times = Array.from({ length }, (_, entry) => (entry * ticksAnEntry) / tickRate);
  // One that predicts nothing has no line, rather than a perfect one.
  const shown = runs.filter((run) => error !== "prediction" || run.predicts);
  const options = {
    height: 280,
    scales: { x: { time: false }, y: { distr: 3, range: (_, low, high) => [FLOOR, 10 ** Math.ceil(Math.log10(Math.max(high, 0.1)))] } },
    axes: [
      { values: (_, seconds) => seconds.map((second) => `${second} s`) },
      { size: 84, splits: (_, axis, low, high) => decades(low, high), filter: (_, splits) => splits, values: (_, metres) => metres.map((value) => `${digits(value)} m`) },
    ],
    series: [
      { label: "seconds" },
      ...shown.map(({ netcode }) => ({
        label: netcode,
        stroke: colourOf(netcode),
        width: netcode === "fullcircle" ? 3 : 1.5,
        points: { show: false },
        value: (_, metres) => digits(metres === FLOOR ? 0 : metres),
      })),
    ],
  };
  const data = [times, ...shown.map((run) => times.map((_, entry) => Math.max(run.errors[error][entry - Math.round(run.delay / ticksAnEntry)] ?? 0, FLOOR)))];
  $("#errors").replaceChildren();
  return chart($("#errors"), options, data, {
    marker: () => transport.frame / tickRate,
    picked: (seconds) => transport.go(seconds * tickRate),
  });
}

// One netcode's playback. Returns the function that draws a frame.
function addPane(data, chosen, colourOf, redraw) {
  const choice = make("select", { ariaLabel: "Netcode", onchange: redraw }, ...data.runs.map(({ netcode }) => make("option", {}, netcode)));
  const [canvas, caption] = [make("canvas", { className: "map" }), make("span", { className: "faint caption" })];
  choice.value = chosen;
  $("#panes").append(make("div", {}, make("div", { className: "bar" }, choice, caption), canvas));
  const atlas = new Atlas(canvas, data, 45, redraw);
  let newest = 0;
  return async (shown) => {
    const [turn, run] = [++newest, data.runs[choice.selectedIndex]];
    const frame = Math.max(shown - run.delay, run.client.first);
    const [moment, own] = run.moments[frame - run.client.first] ?? [frame];
    const [drawn, real] = [await run.client.at(frame), await run.server.at(moment)];
    if (turn !== newest) return;
    atlas.begin(real.get(own) ?? real.values().next().value);
    let worst = 0;
    for (const thing of drawn.values()) {
      const { isDriven } = data.kinds[thing.kind];
      atlas.draw(thing, { fill: isDriven ? colourOf(run.netcode) + (thing.id === own ? "d0" : "70") : "#8a7a5c70" });
      const truth = real.get(thing.id);
      if (truth && isDriven) worst = Math.max(worst, Math.hypot(thing.x - truth.x, thing.y - truth.y, thing.z - truth.z));
    }
    real.forEach((thing) => atlas.draw(thing, { stroke: "#1d2430", width: data.kinds[thing.kind].isDriven ? 1.5 : 0.6 }));
    const lead = Math.round(((moment - frame) / data.tickRate) * 1000);
    const when = `${Math.abs(lead)} ms ${lead < 0 ? "behind" : "ahead of"} the server`;
    caption.textContent = own ? `Drawn ${when}. The worst vehicle is ${worst.toFixed(2)} m off.` : "The player has yet to join.";
  };
}

start(async (data) => {
  const { runs, link, tickRate } = data;
  const { scenario, seed, seeds, seconds, players } = Object.values(data.figures)[0];
  const colourOf = (netcode) => PALETTE[data.netcodes.indexOf(netcode)];
  document.title = $("#title").textContent = runs.length > 1 ? `${scenario}: ${runs.length} architectures` : `${scenario}: ${runs[0].netcode}`;
  $("#about").textContent = [
    `${players} ${players === 1 ? "player" : "players"} for ${seconds} s`,
    `${link.rtt} ms round trip${link.isRecorded ? " on top of a recorded link" : ""}, ${link.jitter} ms jitter, ${digits(link.loss * 100)}% loss`,
    seeds > 1 ? `figures are means over ${seeds} seeds, and the rest is of seed ${seed}` : `seed ${seed}`,
  ].join(" · ");
  showFigures(data, colourOf);

  runs.forEach((run) => Object.assign(run, { server: new Film(run.server), client: new Film(run.client) }));
  // Only ours has the level to download. A built-in scenario starts once all have joined, and a file's goes by the clock.
  const isTimed = "limits_checked" in Object.values(data.figures)[0];
  const latest = Math.max(...runs.map((run) => run.joined));
  runs.forEach((run) => (run.delay = isTimed || !run.joined ? 0 : latest - run.joined));
  $("#lined-up").hidden = runs.every((run) => !run.delay);
  let plot;
  const panes = [];
  const transport = new Transport(runs[0].client.first, runs[0].client.last, tickRate, (frame) => {
    plot?.moveMarker();
    return Promise.all(panes.map((draw) => draw(frame)));
  });
  const rival = runs.find((run) => run.netcode === "own-replay") ?? runs[0];
  for (const run of new Set([rival, runs.at(-1)])) {
    panes.push(addPane(data, run.netcode, colourOf, () => transport.go(transport.frame)));
  }
  $("#error").onchange = () => (plot = plotErrors(data, colourOf, transport));
  $("#error").onchange();
  // It opens where there is most to see.
  const errors = rival.errors.prediction.slice(0, transport.last / data.ticksAnEntry);
  const worst = errors.reduce((worst, error, entry) => (error > errors[worst] ? entry : worst), 0);
  await transport.go(errors[worst] > 0 ? worst * data.ticksAnEntry + rival.delay : transport.last / 2);
});
