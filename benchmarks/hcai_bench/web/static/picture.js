// A screen's picture, as web/pictures.py encodes it, on a canvas that has the display's own pixels.

import { paintMark, spritesOf } from "./picture-marks.js";
import { loadSprite, spriteAtHand } from "./picture-sprites.js";

/**
 * @typedef {import("./picture-marks.js").Mark} Mark
 * @typedef {[x: number, y: number]} Point
 * @typedef {[x: number, y: number, width: number, height: number]} Box
 *
 * @typedef {object} PictureData
 * @property {string} description
 * @property {Point} size The stage's width and height, in which all other lengths are given.
 * @property {(Mark | [kind: "m", mover: string, mark: Mark])[]} marks From back to front.
 * @property {Record<string, Point>} [movers] Where each moving thing is at the end of this step.
 * @property {Record<string, Box>} [places] The things that have a name.
 *
 * @typedef {object} Part
 * @property {Mark} mark
 * @property {string | undefined} mover
 * @property {string} slot The same from step to step for one thing, such as a cook or a pot, whatever its sprite.
 */

const MARKED = "#f0e442";
const PICKED = "#ffffff";
const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Picture {
  /** It fills its container's width. Under a max-height, the picture shrinks and stays in the middle. */
  element = document.createElement("canvas");
  /** @type {(name: string) => void} */
  onPick = () => {};

  /** @type {PictureData | undefined} */
  #data;
  /** @type {Part[]} */
  #parts = [];
  /** @type {[names: readonly string[], colour: string][]} */
  #outlines = [];
  /** @type {Map<string, HTMLImageElement>} The sprites of this picture that have arrived. */
  #sprites = new Map();
  /** @type {Map<string, {image: HTMLImageElement, serial: number}>} The newest sprite that each slot has had. */
  #standIns = new Map();
  /** @type {Map<string, {from: Point, to: Point, began: number}>} */
  #slides = new Map();
  #stepMs = 0;
  #serial = 0;
  #frame = 0;
  #resizes = new ResizeObserver(() => this.#paint());
  #listening = new AbortController();

  constructor() {
    const { element } = this;
    element.setAttribute("role", "img");
    Object.assign(element.style, { display: "block", width: "100%", objectFit: "contain", contain: "size" });
    element.addEventListener("click", (event) => {
      const name = this.#placeAt(event);
      if (name !== undefined) this.onPick(name);
    });
    element.addEventListener("pointermove", (event) => {
      element.style.cursor = this.#placeAt(event) === undefined ? "" : "pointer";
    });
    this.#resizes.observe(element);
    this.#watchPixelRatio();
  }

  /**
   * With `stepMs`, moving things take that long to slide here from where they are.
   * @param {PictureData} picture
   * @param {{stepMs?: number, marked?: readonly string[], picked?: readonly string[]}} [options]
   */
  show(picture, { stepMs = 0, marked = [], picked = [] } = {}) {
    this.#slide(picture.movers ?? {}, stepMs);
    this.#data = picture;
    this.#parts = partsOf(picture);
    this.#outlines = [
      [marked, MARKED],
      [picked, PICKED],
    ];
    this.#gatherSprites();
    this.element.style.aspectRatio = picture.size.join(" / ");
    const label = picture.description || "A picture";
    if (this.element.getAttribute("aria-label") !== label) this.element.setAttribute("aria-label", label);
    this.#paintSoon();
  }

  close() {
    this.#data = undefined;
    this.#serial++;
    this.#resizes.disconnect();
    this.#listening.abort();
    cancelAnimationFrame(this.#frame);
  }

  /** The ratio changes when the page is zoomed, or moved to another display. */
  #watchPixelRatio() {
    const changed = () => {
      this.#watchPixelRatio();
      this.#paintSoon();
    };
    const options = { once: true, signal: this.#listening.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, options);
  }

  /**
   * @param {Record<string, Point>} movers
   * @param {number} stepMs
   */
  #slide(movers, stepMs) {
    const now = performance.now();
    const slides = new Map();
    const smooth = stepMs > 0 && this.#stepMs > 0 && !lessMotion.matches;
    for (const [name, to] of Object.entries(movers)) {
      const old = smooth ? this.#slides.get(name) : undefined;
      if (!old) {
        slides.set(name, { from: to, to, began: Number.NEGATIVE_INFINITY });
      } else if (old.to[0] === to[0] && old.to[1] === to[1]) {
        slides.set(name, old);
      } else {
        const [x, y] = this.#lag(name, now);
        slides.set(name, { from: [old.to[0] + x, old.to[1] + y], to, began: now });
      }
    }
    this.#slides = slides;
    this.#stepMs = stepMs;
  }

  /**
   * How far a thing still is from its place.
   * @param {string | undefined} mover
   * @param {number} now
   * @returns {Point}
   */
  #lag(mover, now) {
    const slide = mover === undefined ? undefined : this.#slides.get(mover);
    if (!slide) return [0, 0];
    const left = Math.max(1 - (now - slide.began) / this.#stepMs, 0);
    return [left * (slide.from[0] - slide.to[0]), left * (slide.from[1] - slide.to[1])];
  }

  #gatherSprites() {
    const serial = ++this.#serial;
    const [sprites, standIns] = [this.#sprites, this.#standIns];
    this.#sprites = new Map();
    this.#standIns = new Map();
    for (const { mark, slot } of this.#parts) {
      // In a turn, an old sprite could mislead: it may be the last question's card.
      const standIn = this.#stepMs > 0 && standIns.get(slot);
      if (standIn) this.#standIns.set(slot, standIn);
      for (const name of spritesOf(mark)) {
        const image = spriteAtHand(name) ?? sprites.get(name);
        if (image) this.#receive(name, image, slot, serial);
        else void this.#fetch(name, slot, serial);
      }
    }
  }

  /**
   * @param {string} name
   * @param {string} slot
   * @param {number} serial
   */
  async #fetch(name, slot, serial) {
    do {
      const image = await loadSprite(name);
      if (image && this.#data) {
        this.#receive(name, image, slot, serial);
        this.#paintSoon();
        return;
      }
    } while (serial === this.#serial);
  }

  /**
   * @param {string} name
   * @param {HTMLImageElement} image
   * @param {string} slot
   * @param {number} serial
   */
  #receive(name, image, slot, serial) {
    this.#sprites.set(name, image);
    const isNewest = serial > (this.#standIns.get(slot)?.serial ?? 0);
    if (this.#stepMs > 0 && isNewest) this.#standIns.set(slot, { image, serial });
  }

  #paintSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const { element } = this;
    const pen = element.getContext("2d");
    const scale = this.#scale();
    if (!this.#data || !pen || !scale) return;
    const [stageWidth, stageHeight] = this.#data.size;
    const width = Math.max(Math.round(stageWidth * scale * devicePixelRatio), 1);
    const height = Math.max(Math.round(stageHeight * scale * devicePixelRatio), 1);
    if (element.width !== width || element.height !== height) Object.assign(element, { width, height });
    pen.setTransform(width / stageWidth, 0, 0, height / stageHeight, 0, 0);
    pen.clearRect(0, 0, stageWidth, stageHeight);
    pen.imageSmoothingQuality = "high";
    const now = performance.now();
    for (const { mark, mover, slot } of this.#parts) {
      const standIn = mark[0] === "s" ? this.#standIns.get(slot)?.image : undefined;
      pen.save();
      pen.translate(...this.#lag(mover, now));
      paintMark(pen, mark, (name) => this.#sprites.get(name) ?? standIn);
      pen.restore();
    }
    this.#outline(pen, 3 / scale);
    if ([...this.#slides.values()].some(({ began }) => now < began + this.#stepMs)) this.#paintSoon();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} thickness
   */
  #outline(pen, thickness) {
    pen.lineWidth = thickness;
    for (const [names, colour] of this.#outlines) {
      pen.strokeStyle = colour;
      for (const [name, [x, y, width, height]] of Object.entries(this.#data?.places ?? {})) {
        if (!names.includes(name)) continue;
        pen.beginPath();
        pen.roundRect(x - thickness / 2, y - thickness / 2, width + thickness, height + thickness, 2 * thickness);
        pen.stroke();
      }
    }
  }

  /** The page's pixels for each of the stage's. */
  #scale() {
    if (!this.#data) return 0;
    const [width, height] = this.#data.size;
    return Math.min(this.element.clientWidth / width, this.element.clientHeight / height);
  }

  /** @param {MouseEvent} event */
  #placeAt({ offsetX, offsetY }) {
    if (!this.#data) return undefined;
    const scale = this.#scale();
    const x = (offsetX - this.element.clientWidth / 2) / scale + this.#data.size[0] / 2;
    const y = (offsetY - this.element.clientHeight / 2) / scale + this.#data.size[1] / 2;
    const places = Object.entries(this.#data.places ?? {});
    return places.find(([, [left, top, width, height]]) => {
      return x >= left && x < left + width && y >= top && y < top + height;
    })?.[0];
  }
}

/**
 * A moving thing's slots are numbered in order. Any other sprite is known by its place.
 * @param {PictureData} picture
 * @returns {Part[]}
 */
function partsOf(picture) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return picture.marks.map((entry) => {
    const [mark, mover] = entry[0] === "m" ? [entry[2], entry[1]] : [entry, undefined];
    const owner = mover === undefined ? `at ${mark.slice(0, 5)}` : `of ${mover}`;
    const count = (counts.get(owner) ?? 0) + 1;
    counts.set(owner, count);
    return { mark, mover, slot: `${count} ${owner}` };
  });
}
