// What a map looks at. It follows its subject until it is dragged. Several maps may share one.
import { clamp, make } from "./dom.js";

const [FEWEST_METRES, MOST_METRES] = [5, 20000];
const [WHEEL_STEP, BUTTON_STEP] = [1.2, 1.6];

/** @typedef {{ x: number, z: number }} Point */

/**
 * The pixels that a camera's metres fill: the width, unless the map is so low that it would show too little.
 * @param {HTMLCanvasElement} canvas
 */
export const spanOf = ({ clientWidth, clientHeight }) => Math.max(Math.min(clientWidth, 1.7 * clientHeight), 1);

export class Camera {
  /** From the subject to the middle of the map. */
  #offset = { x: 0, z: 0 };
  /**
   * What stands in for the subject, once the map has been dragged.
   * @type {Point | null}
   */
  #anchor = null;

  /**
   * @param {number} metres The width that it shows at first.
   * @param {() => void} redraw
   */
  constructor(metres, redraw) {
    this.metres = metres;
    this.firstMetres = metres;
    this.redraw = redraw;
  }

  /** @param {Point} subject */
  centre(subject) {
    const { x, z } = this.#anchor ?? subject;
    return { x: x + this.#offset.x, z: z + this.#offset.z };
  }

  /** Follows the subject again, at the same scale. */
  recentre() {
    [this.#anchor, this.#offset] = [null, { x: 0, z: 0 }];
  }

  /**
   * Lets the user drag and zoom a map, and returns its buttons.
   * @param {HTMLCanvasElement} canvas
   * @param {() => Point} subject
   */
  attach(canvas, subject) {
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [{ left, top, width, height }, span] = [canvas.getBoundingClientRect(), spanOf(canvas)];
      const pointer = { x: (event.clientX - left - width / 2) / span, z: (event.clientY - top - height / 2) / span };
      this.#zoom(WHEEL_STEP ** Math.sign(event.deltaY), pointer);
    });
    canvas.addEventListener("pointerdown", (press) => {
      if (press.button !== 0 || !press.isPrimary) return;
      let last = press;
      canvas.setPointerCapture(press.pointerId);
      canvas.onlostpointercapture = () => (canvas.onpointermove = null);
      canvas.onpointermove = (event) => {
        if (!event.isPrimary || (event.clientX === last.clientX && event.clientY === last.clientY)) return;
        const metresAPixel = this.metres / spanOf(canvas);
        this.#anchor ??= { ...subject() };
        this.#offset.x -= (event.clientX - last.clientX) * metresAPixel;
        this.#offset.z -= (event.clientY - last.clientY) * metresAPixel;
        last = event;
        this.redraw();
      };
    });
    const reset = () => {
      this.recentre();
      this.metres = this.firstMetres;
      this.redraw();
    };
    return make(
      "div",
      { className: "map-buttons" },
      make("button", { ariaLabel: "Zoom the map in", onclick: () => this.#zoom(1 / BUTTON_STEP) }, "+"),
      make("button", { ariaLabel: "Zoom the map out", onclick: () => this.#zoom(BUTTON_STEP) }, "−"),
      make("button", { className: "reset", title: "Follow the player, at the first scale", onclick: reset }, "Reset"),
    );
  }

  /**
   * @param {number} factor
   * @param {Point} fixed What stays in its place, in spans of the map from its middle.
   */
  #zoom(factor, fixed = { x: 0, z: 0 }) {
    const metres = clamp(this.metres * factor, FEWEST_METRES, MOST_METRES);
    this.#offset.x += fixed.x * (this.metres - metres);
    this.#offset.z += fixed.z * (this.metres - metres);
    this.metres = metres;
    this.redraw();
  }
}
