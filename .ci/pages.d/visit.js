// What a person does to an open page, and what they can see of it. Each act waits until the page has answered.
import assert from "node:assert/strict";

export class Visit {
  constructor(page, screenshotFile) {
    Object.assign(this, { page, screenshotFile });
  }

  settle() {
    return this.page.evaluate(async () => {
      do await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
      while (document.body.ariaBusy === "true");
    });
  }

  screenshot() {
    return this.page.screenshot({ path: this.screenshotFile });
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((element) => element.textContent));
  }

  text(selector) {
    return this.page.$eval(selector, (element) => element.textContent);
  }

  /** The text of each child of each match, as of a table's rows. */
  rows(selector) {
    return this.page.$$eval(selector, (all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
  }

  box(selector) {
    return this.page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
  }

  /** Whether its middle and its corners are on the screen, with nothing over them. */
  isInSight(selector) {
    return this.page.$eval(selector, (element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const points = [[left + 4, top + 4], [right - 4, bottom - 4], [(left + right) / 2, (top + bottom) / 2]];
      return points.every((point) => element.contains(document.elementFromPoint(...point)));
    });
  }

  /** Scrolls it to the bottom of the screen, which is clear of whatever sticks to the top. */
  async reveal(selector) {
    if (await this.isInSight(selector)) return;
    await this.page.$eval(selector, (element) => element.scrollIntoView({ block: "end" }));
    await this.settle();
  }

  /** A point by its shares of an element's width and height. */
  async point(selector, across = 0.5, down = 0.5) {
    await this.reveal(selector);
    const { left, top, width, height } = await this.box(selector);
    return [Math.round(left + across * width), Math.round(top + down * height)];
  }

  async click(selector, across, down) {
    await this.page.mouse.click(...(await this.point(selector, across, down)));
    await this.settle();
  }

  async hover(selector, across, down) {
    await this.page.mouse.move(...(await this.point(selector, across, down)));
    await this.settle();
  }

  /** From one pair of shares to another. */
  async drag(selector, from, to) {
    const [{ mouse }, start, end] = [this.page, await this.point(selector, ...from), await this.point(selector, ...to)];
    await mouse.move(...start);
    await mouse.down();
    await mouse.move(...end, { steps: 3 });
    await mouse.up();
    await this.settle();
  }

  async press(key, modifier) {
    if (modifier) await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    if (modifier) await this.page.keyboard.up(modifier);
    await this.settle();
  }

  async select(selector, value) {
    await this.page.select(selector, value);
    await this.settle();
  }

  tick() {
    return this.page.$eval("#seek", (slider) => slider.valueAsNumber);
  }

  async seek(tick) {
    await this.page.$eval("#seek", (slider, value) => Object.assign(slider, { value }).dispatchEvent(new Event("input")), tick);
    await this.settle();
  }

  /** The first and the last tick of the plots, to within one. Every run here has 60 a second. */
  async stretch() {
    return (await this.text("#stretch")).match(/[\d.]+/g).map((seconds) => 60 * seconds);
  }

  /** Where a tick is in the plots, as a share of their width. */
  async shareOf(tick) {
    const [from, to] = await this.stretch();
    return (tick - from) / (to - from);
  }

  /** A plot's legend, by the names of its lines. */
  async legend(plot) {
    return Object.fromEntries(await this.rows(`${plot} .u-series`));
  }

  /** How high a plot has a colour, as shares of its height, in the pixels of its width between two shares. */
  heightsOf(plot, colour, from, to = from) {
    const read = (holder, colour, from, to) => {
      const canvas = holder.querySelector("canvas");
      const [whole, area] = [canvas, holder.querySelector(".u-over")].map((element) => element.getBoundingClientRect());
      const [left, top] = [area.left - whole.left + from * area.width, area.top - whole.top].map(Math.round);
      const width = Math.max(Math.round((to - from) * area.width), 1);
      const { data } = canvas.getContext("2d").getImageData(left, top, width, area.height + 1);
      const isOfColour = (pixel) => data[4 * pixel + 3] > 120 && colour.every((part, index) => Math.abs(data[4 * pixel + index] - part) < 30);
      return [...Array(data.length / 4).keys()].filter(isOfColour).map((pixel) => 1 - Math.floor(pixel / width) / area.height);
    };
    return this.page.$eval(plot, read, colour, from, to);
  }

  /** The red, green and blue of the swatch or the legend's marker in an element. */
  colourOf(selector) {
    return this.page.$eval(selector, (element) => {
      const { background, borderColor } = element.querySelector(".swatch, .u-marker").style;
      return (borderColor || background).match(/\d+/g).map(Number);
    });
  }

  pixels(selector) {
    return this.page.$eval(selector, (canvas) => canvas.toDataURL());
  }

  /** Chooses a player in the inspector. */
  async choose(name) {
    const index = (await this.texts("#players button > :first-child")).indexOf(name);
    assert.ok(index >= 0, `there is no ${name}`);
    await this.click(`#players button:nth-child(${index + 1}) > :first-child`);
  }

  async assertFitsWidth() {
    assert.ok(await this.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is wider than the screen");
  }
}

export function assertNear(found, wanted, within, what = "") {
  assert.ok(Math.abs(found - wanted) <= within, `${what} is ${found}, and not within ${within} of ${wanted}`);
}

/** The first number in a text. */
export const numberIn = (text) => Number(text.match(/-?\d+(\.\d+)?(e-?\d+)?/)[0]);
