
const [RIGHT, WRONG, SNAPSHOT] = [1, 2, 4];
const CAUSE_COLOURS = ["#d55e00", "#c9a400", "#009e73", "#7b4fc9", "#d1002f"];
const CORRECTIONS_LISTED = 200;
const SOURCES = {
  client: "The client gave these values itself.",
  proved: "These values were worked out from the recording, and they give the hash that the client sent.",
  estimated: "These values were worked out from the recording. They do not give the hash that the client sent, so they are an estimate.",
};
// Each lane of the timeline, and the colour that a tick has in it.
const LANES = [
  ["corrected", ({ marks }, at) => marks[at] & SNAPSHOT && "#9aa4b2"],
  ["replayed", ({ marks }, at) => marks[at] & WRONG && "#e08a3c"],
  ["approved", ({ marks }, at) => marks[at] & RIGHT && "#4caf6d"],
  ["predicted", ({ margins }, at) => (margins[at] < 0 ? "#d1002f" : "#7db4ec")],
];

class Inspector {
  constructor(data) {
    Object.assign(this, data, { film: new Film(data.film), plots: [], turn: 0 });
    this.transport = new Transport(this.film.first, this.film.last, this.tickRate, (tick) => this.show(tick));
    this.atlas = new Atlas($("#map"), data, 80, () => this.show(this.transport.frame));
    this.window = [this.film.first, this.film.last];
    this.players.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    this.players.forEach((player) => this.addRow(player));
    $("#previous").onclick = () => this.pick(this.player?.corrections.findLast((it) => it.tick < this.transport.frame));
    $("#next").onclick = () => this.pick(this.player?.corrections.find((it) => it.tick > this.transport.frame));
    $("#zoom-in").onclick = () => this.frame(this.transport.frame, (this.window[1] - this.window[0]) / 4);
    $("#zoom-out").onclick = () => this.frame(this.transport.frame, (this.window[1] - this.window[0]) * 4);
  }

  colourOf(cause) {
    return CAUSE_COLOURS[this.causes.findIndex(([key]) => key === cause)];
  }

  nameOf(cause) {
    return this.causes.find(([key]) => key === cause)[1];
  }

  addRow(player) {
    const [strip, { first, last }] = [make("canvas", { width: 700, height: 1 }), this.film];
    const [context, x] = [strip.getContext("2d"), (tick) => ((tick - first) / (last - first + 1)) * strip.width];
    context.fillStyle = "#e8ebf0";
    context.fillRect(x(player.first), 0, x(first + player.ticks), 1);
    for (const [tick, cause] of player.corrections) {
      context.fillStyle = this.colourOf(cause);
      context.fillRect(Math.floor(x(tick)), 0, 2, 1);
    }
    const name = make("span", { title: player.name }, `${player.name} (client ${player.client})`);
    player.row = make("button", {}, name, make("span", { className: "faint" }, String(player.corrections.length)), strip);
    player.row.onclick = async (event) => {
      const tick = event.target === strip ? first + (event.offsetX / strip.clientWidth) * (last - first) : null;
      await this.choose(player);
      if (tick !== null) this.clicked(tick, (4 * (last - first)) / strip.clientWidth);
    };
    $("#players").append(player.row);
  }

  async choose(summary) {
    const chosen = (this.chosen = summary);
    const player = await unpack(summary.parcel);
    if (chosen !== this.chosen) return;
    Object.assign(this, { player, picked: null, listedFrom: null });
    this.players.forEach(({ row }) => (row.ariaPressed = String(row === summary.row)));
    $("#player").textContent = `Player ${summary.name.slice(0, 40)}`;
    $("#detail").replaceChildren(make("p", { className: "faint" }, player.corrections.length ? "Click a correction for its cause." : "Every prediction that was checked was right."));
    this.plot();
    this.list(0);
    await this.show(this.transport.frame);
  }

  seatAt(tick) {
    const isPresent = tick < this.player.first + this.player.marks.length;
    return (isPresent && this.player.seats.findLast(([from]) => from <= tick)?.[1]) || null;
  }

  plot() {
    const { player } = this;
    const ticks = player.marks.map((_, at) => player.first + at);
    this.plots.splice(0).forEach((plot) => plot.destroy());
    const add = (holder, height, series, data, more = {}) => {
      const options = {
        height,
        padding: [6, 12, 0, 0],
        cursor: { y: false, sync: { key: "ticks" }, drag: { setScale: false }, bind: { dblclick: () => () => this.frame(0, Infinity) } },
        scales: { x: { time: false, range: () => this.window }, y: { range: more.range } },
        axes: [{ size: 26, space: 70, incrs: [1, 2, 5].flatMap((n) => [1, 10, 100, 1e3, 1e4, 1e5, 1e6].map((ten) => n * ten)).sort((a, b) => a - b) }, { size: 76, ...more.axis }],
        series: [{ label: "tick" }, ...series.map((one) => ({ points: { show: false }, width: 1.25, ...one }))],
        legend: { show: !more.draw },
        hooks: { draw: more.draw ? [more.draw] : [], setSelect: [(plot) => this.dragged(plot)] },
      };
      const picked = (tick, plot) => this.clicked(tick, (6 * (this.window[1] - this.window[0])) / plot.over.clientWidth);
      this.plots.push(chart($(holder), options, data, { marker: () => this.transport.frame, picked }));
    };
    const lanes = { splits: () => LANES.map((_, lane) => LANES.length - lane - 0.5), values: () => LANES.map(([name]) => name), grid: { show: false }, ticks: { show: false } };
    add("#timeline", 130, [{ paths: () => null }], [ticks, ticks.map(() => 0)], { range: [0, LANES.length], axis: lanes, draw: (plot) => this.drawLanes(plot) });
    const inputs = this.inputSeries();
    const lines = [...inputs.keys()].map((label, index) => ({ label, stroke: PALETTE[(7 + 3 * index) % 8], value: (_, value) => digits(value, 2) }));
    add("#inputs", 140, lines, [ticks, ...inputs.values()], { range: [-1, 1] });
    const margins = player.margins.map((margin) => (margin < 0 ? null : margin));
    add("#margins", 110, [{ label: "margin", stroke: PALETTE[7] }], [ticks, margins], { range: (_, low, high) => [0, 1.1 * Math.max(high ?? 0, 20)] });
    const stepped = uPlot.paths.stepped({ align: -1 });
    const tiers = ["up", "down: predicted", "down: watched", "down: headers"].map((label, index) => ({ label, stroke: PALETTE[[1, 7, 4, 2][index]], paths: stepped }));
    const rate = (column) => player.traffic.map((row, at) => Math.round((row[column] * this.tickRate) / (row[0] - (player.traffic[at - 1]?.[0] ?? player.first - 1))));
    add("#bytes", 140, tiers, [player.traffic.map(([tick]) => tick), ...[1, 2, 3, 4].map(rate)], { range: (_, low, high) => [0, 1.1 * Math.max(high ?? 0, 100)] });
  }

  // By name, since a player may change seats, and so what the axes mean.
  inputSeries() {
    const [{ seats, axes, first, marks }, series] = [this.player, new Map()];
    seats.forEach(([from, seat], index) => {
      const until = (seats[index + 1]?.[0] ?? first + marks.length) - first;
      (this.controls[seat?.[1]]?.[seat?.[2]] ?? []).forEach(([name, isSigned], axis) => {
        if (!series.has(name)) series.set(name, new Array(marks.length).fill(null));
        const values = series.get(name);
        for (let at = from - first; at < until; at++) {
          const raw = axes[axis][at] ?? 0;
          values[at] = isSigned ? ((raw << 24) >> 24) / 127 : raw / 255;
        }
      });
    });
    return series;
  }

  drawLanes(plot) {
    const [{ ctx, bbox }, { player }] = [plot, this];
    const [x, height] = [(tick) => plot.valToPos(tick, "x", true), bbox.height / LANES.length];
    const [from, to] = [Math.max(Math.floor(this.window[0]) - player.first, 0), Math.min(this.window[1] + 1 - player.first, player.marks.length)];
    const gap = x(1) - x(0) > 6 ? 1 : 0;
    const mark = (first, last, lane, colour, least) => {
      ctx.fillStyle = colour;
      ctx.fillRect(x(first - 0.5), bbox.top + lane * height + 2, Math.max(x(last + 0.5) - x(first - 0.5) - gap, least), height - 4);
    };
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    LANES.forEach(([, colourOf], lane) => {
      for (let at = from, end; at < to; at = end) {
        const colour = colourOf(player, at);
        for (end = at + 1; !gap && end < to && colourOf(player, end) === colour; ) end++;
        if (colour) mark(player.first + at, player.first + end - 1, lane, colour, lane < 2 ? 1 : 0);
      }
    });
    // Last and widest, so that neither is lost among thousands of ticks.
    for (let at = from; at < to; at++) if (player.margins[at] < 0) mark(player.first + at, player.first + at, 3, "#d1002f", 1);
    for (const { tick, cause } of player.corrections) mark(tick, tick, 0, this.colourOf(cause), 4 * devicePixelRatio);
    ctx.restore();
  }

  dragged(plot) {
    const { left, width } = plot.select;
    if (width < 3) return;
    const [from, to] = [left, left + width].map((position) => plot.posToVal(position, "x"));
    this.plots.forEach((each) => each.setSelect({ left: 0, width: 0 }, false));
    this.frame((from + to) / 2, to - from);
  }

  // Shows so many ticks around one.
  frame(centre, ticks) {
    const { first, last } = this.film;
    const width = Math.min(Math.max(ticks, 20), last - first);
    const from = clamp(centre - width / 2, first, last - width);
    this.window = [from, from + width];
    this.plots.forEach((plot) => plot.setScale("x", { min: from, max: from + width }));
  }

  clicked(tick, slack) {
    const gap = (it) => Math.max(it.tick - tick, tick - it.lastTick, 0);
    const nearest = this.player.corrections.reduce((best, it) => (gap(it) <= slack + 0.5 && (!best || gap(it) < gap(best)) ? it : best), null);
    if (nearest) this.pick(nearest);
    else this.transport.go(tick);
  }

  // The list holds only those around one, so that thousands cost nothing.
  list(around) {
    const from = Math.floor(around / CORRECTIONS_LISTED) * CORRECTIONS_LISTED;
    if (from === this.listedFrom) return;
    const { corrections } = this.player;
    const row = (it) => {
      const text = `${(it.tick / this.tickRate).toFixed(2)} s: ${this.nameOf(it.cause)}`;
      return (it.row = make("button", { onclick: () => this.pick(it) }, swatch(this.colourOf(it.cause)), text));
    };
    const more = (text, index) => (corrections[index] ? [make("button", { onclick: () => this.pick(corrections[index]) }, text)] : []);
    const rows = corrections.slice(from, from + CORRECTIONS_LISTED).map(row);
    $("#corrections").replaceChildren(...more("Earlier…", from - 1), ...rows, ...more("Later…", from + CORRECTIONS_LISTED));
    this.listedFrom = from;
  }

  pick(it) {
    if (!it) return;
    this.list(this.player.corrections.indexOf(it));
    if (this.picked) this.picked.row.ariaPressed = "false";
    [this.picked, it.row.ariaPressed] = [it, "true"];
    $("#corrections").scrollTop += it.row.getBoundingClientRect().top - $("#corrections").getBoundingClientRect().top - 60;
    const isOwn = it.originEntity === this.seatAt(it.tick)?.[0];
    const tables = [it.first, it.own].filter((one, index) => one && !(index && it.first?.tick === one.tick && it.first.entity === one.entity));
    const unknown = it.cause === "divergence"
      ? "The recording has only the client's hash. The client has the fields, in Client::correction."
      : "The fields could not be worked out from the recording.";
    $("#detail").replaceChildren(
      make("h2", { id: "cause" }, swatch(this.colourOf(it.cause)), `Cause: ${this.nameOf(it.cause)}`),
      make("p", {}, `It began at tick ${it.originTick}, with entity ${it.originEntity}${isOwn ? ", the player's own" : ""}. The client had ticks ${it.tick} to ${it.lastTick} wrong.`),
      make("p", { className: "faint small" }, tables.length ? SOURCES[it.source] : unknown),
      ...tables.flatMap((differences) => this.tabulate(differences)),
    );
    this.transport.play(false);
    this.frame(it.tick, Math.min(this.window[1] - this.window[0], 4 * this.tickRate));
    return this.transport.go(it.tick);
  }

  tabulate({ entity, tick, fields }) {
    const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    const rows = fields.map(([path, unit, predicted, actual]) => row("td", [path, digits(predicted, 8), digits(actual, 8), `${digits(actual - predicted)} ${unit}`]));
    const table = make("table", {}, make("thead", {}, row("th", ["field", "predicted", "server", "difference"])), make("tbody", {}, ...rows));
    return [make("h3", {}, `Entity ${entity} at tick ${tick}`), make("div", { className: "scrolls" }, table)];
  }

  async show(tick) {
    const [turn, things] = [++this.turn, await this.film.at(tick)];
    if (turn !== this.turn) return;
    if (tick < this.window[0] || tick > this.window[1]) this.frame(tick, this.window[1] - this.window[0]);
    this.plots.forEach((plot) => plot.moveMarker());
    const own = this.player && this.seatAt(tick)?.[0];
    this.atlas.begin(things.get(own) ?? (this.player ? null : [...things.values()].find((thing) => this.kinds[thing.kind].isDriven)));
    for (const thing of things.values()) {
      const isCulprit = thing.id === this.picked?.originEntity;
      const { isDriven } = this.kinds[thing.kind];
      const fill = thing.id === own ? "#0b63c5" : isDriven ? "#7d8898" : "#b59b6a";
      const stroke = isCulprit ? this.colourOf(this.picked.cause) : "#1d243080";
      this.atlas.draw(thing, { fill, stroke, width: isCulprit ? 3 : 0.75, label: (isDriven || isCulprit) && this.atlas.metres < 400 && thing.id });
    }
    $("#now").textContent = this.describe(tick);
  }

  describe(tick) {
    const at = tick - (this.player?.first ?? NaN);
    const [mark, margin] = [this.player?.marks[at], this.player?.margins[at]];
    if (mark === undefined) return this.player ? "The player is not in the game at this tick." : "";
    const seat = this.seatAt(tick);
    const axes = (this.controls[seat?.[1]]?.[seat?.[2]] ?? []).map(([name, isSigned], axis) => {
      const raw = this.player.axes[axis][at] ?? 0;
      return `${name} ${isSigned ? (raw << 24) >> 24 : raw}`;
    });
    return [
      seat ? `${this.kinds[seat[1]].name}, entity ${seat[0]}: ${[...axes, `buttons ${this.player.buttons[at].toString(2)}`].join(", ")}.` : "No seat.",
      margin < 0 ? "No input came in time." : `The input was ${margin} ms early.`,
      mark & RIGHT ? "The prediction was approved." : mark & WRONG ? "The prediction was wrong." : "No hash came.",
      mark & SNAPSHOT ? "Exact state was sent." : "",
    ].join(" ");
  }
}

start(async (data) => {
  const { players, film, tickRate } = data;
  const corrections = players.flatMap((player) => player.corrections);
  document.title = $("#title").textContent = data.title;
  $("#about").textContent = `${data.level} · ${((film.last - film.first) / tickRate).toFixed(0)} s at ${tickRate} ticks a second · ${players.length} players · ${corrections.length} corrections`;
  $("#remarks").append(...data.remarks.map((remark) => make("p", { className: "warning" }, remark)));
  if (!players.length) $("#remarks").append(make("p", { className: "warning" }, "No Fullcircle client played in this stretch, so there is only the map."));
  const inspector = new Inspector(data);
  for (const [key, name] of data.causes) {
    $("#causes").append(swatch(inspector.colourOf(key)), `${name}: ${corrections.filter(([, cause]) => cause === key).length}\u2003`);
  }
  await inspector.transport.go(players[0]?.first ?? film.first);
  if (players.length) await inspector.choose(players.find((player) => player.corrections.length) ?? players[0]);
});
