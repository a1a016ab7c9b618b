
// What both pages share. Whatever comes from a match goes into the page as text nodes, and never as markup.
const $ = (selector) => document.querySelector(selector);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const PALETTE = ["#d55e00", "#8c6d31", "#cc79a7", "#c9a400", "#009e73", "#7b4fc9", "#56b4e9", "#0b3f8f"];

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function swatch(colour) {
  const element = make("span", { className: "swatch" });
  element.style.background = colour;
  return element;
}

async function unpack(index) {
  const text = atob(document.querySelectorAll(".parcel")[index].textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function digits(value, count = 3) {
  return value == null ? "–" : String(Number(value.toPrecision(count)));
}

// A canvas that is as sharp as the screen, measured in CSS pixels.
function sharpContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

// A chart that follows its holder's width, shows a line at `marker()`, and calls `picked` with the x of a click.
function chart(holder, options, data, { marker, picked }) {
  const drawMarker = (plot) => {
    const x = plot.valToPos(marker(), "x");
    line.style.cssText = `position:absolute;top:0;bottom:0;left:${x}px;border-left:1px solid #1d2430;pointer-events:none`;
    line.hidden = !(x >= 0 && x <= plot.over.clientWidth);
  };
  const line = make("div");
  const hooks = { ...options.hooks, draw: [...(options.hooks?.draw ?? []), drawMarker] };
  const plot = new uPlot({ ...options, hooks, width: holder.clientWidth }, data, holder);
  plot.over.append(line);
  plot.moveMarker = () => drawMarker(plot);
  let pressedAt = 0;
  plot.over.addEventListener("mousedown", (event) => (pressedAt = event.clientX));
  plot.over.addEventListener("mouseup", (event) => {
    const left = event.clientX - plot.over.getBoundingClientRect().left;
    if (Math.abs(event.clientX - pressedAt) < 3) picked(plot.posToVal(left, "x"), plot);
  });
  const watcher = new ResizeObserver(() => {
    if (!plot.root.isConnected) return watcher.disconnect();
    if (plot.width !== holder.clientWidth) plot.setSize({ width: holder.clientWidth, height: options.height });
  });
  watcher.observe(holder);
  return plot;
}

// The play button, the slider and the arrow keys. `show` is called with each frame.
class Transport {
  constructor(first, last, tickRate, show) {
    Object.assign(this, { first, last, tickRate, show, frame: first, isPlaying: false, turn: 0 });
    Object.assign($("#seek"), { min: first, max: last, oninput: (event) => this.go(Number(event.target.value)) });
    $("#play").onclick = () => this.play(!this.isPlaying);
    $("#back").onclick = () => this.step(-1);
    $("#forward").onclick = () => this.step(1);
    addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.target.matches("input, select")) return;
      event.preventDefault();
      this.step(step * (event.shiftKey ? tickRate : 1));
    });
  }

  go(frame) {
    this.frame = clamp(Math.round(frame), this.first, this.last);
    $("#seek").value = this.frame;
    $("#clock").textContent = `${(this.frame / this.tickRate).toFixed(2)} s, tick ${this.frame}`;
    return this.show(this.frame);
  }

  step(frames) {
    this.play(false);
    this.go(this.frame + frames);
  }

  play(isPlaying) {
    const turn = ++this.turn;
    this.isPlaying = isPlaying;
    $("#play").textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying && this.frame === this.last) this.go(this.first);
    let [then, owed] = [performance.now(), 0];
    const advance = (now) => {
      if (turn !== this.turn) return;
      owed += (Math.max(now - then, 0) / 1000) * this.tickRate * Number($("#speed").value);
      const whole = Math.floor(owed);
      [then, owed] = [now, owed - whole];
      if (whole > 0) this.go(this.frame + whole);
      if (this.frame === this.last) this.play(false);
      else requestAnimationFrame(advance);
    };
    if (isPlaying) requestAnimationFrame(advance);
  }
}

function start(main) {
  unpack(0).then(main).then(
    () => (document.body.dataset.ready = "yes"),
    (error) => {
      document.body.prepend(make("p", { className: "warning" }, `This page needs a browser from 2023 or later: ${error}`));
      throw error;
    },
  );
}
