// The world from above. North is -Z.
import { spanOf } from "./camera.js";
import { INK, contextOf, make } from "./dom.js";
/** @import { MapData } from "../data.js" */
/** @import { Camera, Point } from "./camera.js" */
/** @import { Thing } from "./film.js" */

/** Degrees of tilt from which a vehicle counts as overturned. */
const OVERTURNED = 60;

export class TopView {
  width = 0;
  height = 0;
  /** Pixels to a metre. */
  #scale = 1;
  #canvas = make("canvas");
  #context = contextOf(this.#canvas);

  /**
   * @param {HTMLElement} holder
   * @param {MapData} data
   * @param {Camera} camera
   */
  constructor(holder, { kinds, backdrop }, camera) {
    this.kinds = kinds;
    this.backdrop = backdrop;
    this.camera = camera;
    this.subject = { x: backdrop?.x ?? 0, z: backdrop?.z ?? 0 };
    this.picture = backdrop && make("img", { src: `data:image/png;base64,${backdrop.png}` });
    /** It is there to draw once this is settled. */
    this.loading = this.picture?.decode().catch(() => {});
    holder.append(this.#canvas, camera.attach(this.#canvas, () => this.subject));
    new ResizeObserver(camera.redraw).observe(this.#canvas);
  }

  /**
   * Starts a picture, with the ground and a grid.
   * @param {Point | undefined} subject With none, it stays where it was.
   */
  begin(subject) {
    const [canvas, context, { backdrop, picture, camera }] = [this.#canvas, this.#context, this];
    [this.width, this.height, this.subject] = [canvas.clientWidth, canvas.clientHeight, subject ?? this.subject];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    this.#scale = spanOf(canvas) / camera.metres;
    if (backdrop && picture?.naturalWidth) {
      const size = backdrop.pixel * this.#scale;
      context.drawImage(picture, ...this.place(backdrop), picture.naturalWidth * size, picture.naturalHeight * size);
    }
    const [cell, centre] = [10 ** Math.floor(Math.log10(camera.metres / 3)), camera.centre(this.subject)];
    const [left, top] = this.place({ x: Math.round(centre.x / cell) * cell, z: Math.round(centre.z / cell) * cell });
    const gap = cell * this.#scale;
    context.fillStyle = "#0000000f";
    for (let x = left % gap; x < this.width; x += gap) context.fillRect(x, 0, 1, this.height);
    for (let y = top % gap; y < this.height; y += gap) context.fillRect(0, y, this.width, 1);
    Object.assign(context, { fillStyle: INK, font: "12px system-ui, sans-serif" });
    context.fillRect(10, this.height - 10, gap, 2);
    context.fillText(`${cell} m`, 10, this.height - 15);
  }

  /**
   * In pixels.
   * @param {Point} point
   * @returns {[number, number]}
   */
  place({ x, z }) {
    const centre = this.camera.centre(this.subject);
    return [this.width / 2 + (x - centre.x) * this.#scale, this.height / 2 + (z - centre.z) * this.#scale];
  }

  /**
   * A vehicle has a pointed nose, and a cross while it is overturned. Returns the middle of its shape and the
   * radius, in pixels, unless it is out of sight.
   * @param {Thing} thing
   * @param {{ fill?: string, stroke?: string, width?: number }} style
   */
  draw(thing, { fill = "#0000", stroke = "#0000", width = 1.5 }) {
    const [context, { box, isDriven }] = [this.#context, this.kinds[thing.kind]];
    const scale = Math.max(this.#scale, (isDriven ? 9 : 2) / (box[3] - box[1]));
    const [[x, y], [left, front, right, back]] = [this.place(thing), box.map((side) => side * scale)];
    const [reach, turn] = [Math.hypot(right - left, back - front), (-thing.heading * Math.PI) / 180];
    if (x < -reach || y < -reach || x > this.width + reach || y > this.height + reach) return null;
    const [middle, shoulder] = [(left + right) / 2, isDriven ? front + (right - left) / 3 : front];
    /** @type {[number, number][]} */
    const corners = [[left, back], [left, shoulder], [middle, front], [right, shoulder], [right, back]];
    context.save();
    context.translate(x, y);
    context.rotate(turn);
    context.beginPath();
    corners.forEach((corner) => context.lineTo(...corner));
    context.closePath();
    if (isDriven && thing.tilt > OVERTURNED) {
      for (const [from, to] of [[0, 3], [4, 1]]) {
        context.moveTo(...corners[from]);
        context.lineTo(...corners[to]);
      }
    }
    Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
    context.fill();
    context.stroke();
    context.restore();
    const [along, sine, cosine] = [(front + back) / 2, Math.sin(turn), Math.cos(turn)];
    return { x: x + middle * cosine - along * sine, y: y + middle * sine + along * cosine, radius: reach / 2 };
  }
}
