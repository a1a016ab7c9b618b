
// Where things were, and a map to draw them on. North is -Z.
const SAMPLE = 6;
const REELS_KEPT = 6;

class Film {
  constructor(place) {
    Object.assign(this, place, { reels: new Map() });
  }

  reel(index) {
    if (!this.reels.has(index)) {
      if (this.reels.size >= REELS_KEPT) this.reels.delete(this.reels.keys().next().value);
      const sum = ([id, kind, until, samples]) => {
        for (let at = SAMPLE; at < samples.length; at++) samples[at] += samples[at - SAMPLE];
        return { id, kind, until: until ?? Infinity, samples };
      };
      this.reels.set(index, unpack(this.parcel + index).then((tracks) => tracks.map(sum)));
    }
    return this.reels.get(index);
  }

  async whole(frame) {
    const things = new Map();
    for (const { id, kind, until, samples } of await this.reel(Math.floor((frame - this.first) / this.reelFrames))) {
      let at = samples.length - SAMPLE;
      while (at >= 0 && samples[at] > frame) at -= SAMPLE;
      if (at < 0 || frame >= until) continue;
      const [x, y, z, heading, tilt] = samples.slice(at + 1, at + SAMPLE);
      things.set(id, { id, kind, x: x / 100, y: y / 100, z: z / 100, heading: heading / 4, tilt });
    }
    return things;
  }

  // By id. The moment may lie between two frames.
  async at(moment) {
    const frame = Math.floor(clamp(moment, this.first, this.last));
    const [things, share] = [await this.whole(frame), moment - frame];
    for (const [id, next] of share > 0 && frame < this.last ? await this.whole(frame + 1) : []) {
      const thing = things.get(id);
      if (thing) for (const axis of "xyz") thing[axis] += (next[axis] - thing[axis]) * share;
    }
    return things;
  }
}

class Atlas {
  // `metres` is the width that it shows at first. The wheel changes that.
  constructor(canvas, { kinds, backdrop }, metres, redraw) {
    Object.assign(this, { canvas, kinds, backdrop, metres, centre: { x: backdrop?.x ?? 0, z: backdrop?.z ?? 0 } });
    if (backdrop) this.picture = make("img", { src: `data:image/png;base64,${backdrop.png}`, onload: redraw });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.metres = clamp(this.metres * 1.2 ** Math.sign(event.deltaY), 5, 20000);
      redraw();
    });
    new ResizeObserver(redraw).observe(canvas);
  }

  begin(centre) {
    Object.assign(this, sharpContext(this.canvas), { centre: centre ?? this.centre });
    const { context, width, height, backdrop, picture } = this;
    this.scale = width / this.metres;
    if (picture?.naturalWidth) {
      const size = backdrop.pixel * this.scale;
      context.drawImage(picture, ...this.place(backdrop), picture.naturalWidth * size, picture.naturalHeight * size);
    }
    const cell = 10 ** Math.floor(Math.log10(this.metres / 3));
    const [left, top] = this.place({ x: Math.round(this.centre.x / cell) * cell, z: Math.round(this.centre.z / cell) * cell });
    const gap = cell * this.scale;
    context.fillStyle = "#0000000f";
    for (let x = left % gap; x < width; x += gap) context.fillRect(x, 0, 1, height);
    for (let y = top % gap; y < height; y += gap) context.fillRect(0, y, width, 1);
    Object.assign(context, { fillStyle: "#1d2430", font: "12px system-ui, sans-serif" });
    context.fillRect(10, height - 10, gap, 2);
    context.fillText(`${cell} m`, 10, height - 15);
  }

  place({ x, z }) {
    return [this.width / 2 + (x - this.centre.x) * this.scale, this.height / 2 + (z - this.centre.z) * this.scale];
  }

  // A vehicle has a pointed nose, and a cross while it is overturned.
  draw(thing, { fill, stroke, width = 1.5, label }) {
    const { context } = this;
    const { box, isDriven } = this.kinds[thing.kind];
    const scale = Math.max(this.scale, (isDriven ? 9 : 2) / (box[3] - box[1]));
    const [[x, y], [left, front, right, back]] = [this.place(thing), box.map((side) => side * scale)];
    const reach = Math.hypot(right - left, back - front);
    if (x < -reach || y < -reach || x > this.width + reach || y > this.height + reach) return;
    const shoulder = isDriven ? front + (right - left) / 3 : front;
    const corners = [[left, back], [left, shoulder], [0, front], [right, shoulder], [right, back]];
    context.save();
    context.translate(x, y);
    context.rotate((-thing.heading * Math.PI) / 180);
    context.beginPath();
    corners.forEach((corner) => context.lineTo(...corner));
    context.closePath();
    if (isDriven && thing.tilt > 60) {
      for (const side of [0, 1]) {
        context.moveTo(...corners[4 * side]);
        context.lineTo(...corners[3 - 2 * side]);
      }
    }
    Object.assign(context, { fillStyle: fill ?? "#0000", strokeStyle: stroke ?? "#0000", lineWidth: width });
    context.fill();
    context.stroke();
    context.restore();
    if (label) context.fillText(label.slice(0, 24), x + reach / 2, y - 4);
  }
}
