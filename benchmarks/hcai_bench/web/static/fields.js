/** The fields of a turn's form. None has a value until the person gives it one. */

import { make, words } from "./dom.js";
import { digitFor } from "./keys.js";
import { grid, runsOf, tile } from "./tiles.js";

/** @import {Amount, Pick} from "./wire.js" */
/** @import {ViewPane} from "./view.js" */

export class PickField {
  /** @type {number | null} */
  value = null;
  /** @type {HTMLElement | null} It has none if the rows of the view's tables hold all its radio buttons. */
  element = null;
  /** @type {HTMLInputElement[]} */
  #radios = [];
  #onChange;

  /**
   * @param {Pick} spec
   * @param {string} id
   * @param {ViewPane} pane
   * @param {() => void} onChange
   */
  constructor(spec, id, pane, onChange) {
    this.spec = spec;
    this.#onChange = onChange;
    const headers = spec.options.flatMap((option) => pane.headerOf(option.label) ?? []);
    if (spec.in_view && headers.length === spec.options.length) {
      this.#radios = spec.options.map(({ label }) => make("input", { type: "radio", name: id, "aria-label": label }));
      for (const [index, header] of headers.entries()) header.prepend(this.#radios[index]);
    } else {
      this.element = this.#tiles(id);
    }
    for (const [index, radio] of this.#radios.entries()) radio.addEventListener("change", () => this.set(index));
  }

  get option() {
    return this.value === null ? null : this.spec.options[this.value];
  }

  /** What it still needs, if anything. */
  get request() {
    return this.value === null ? this.spec.label : "";
  }

  /** @param {number} index */
  set(index) {
    this.value = index;
    this.#radios[index].checked = true;
    this.#onChange();
  }

  focus() {
    this.#radios[this.value ?? 0].focus();
  }

  /**
   * Options go round and round. From none, the first or the last.
   * @param {number} by
   */
  move(by) {
    const count = this.#radios.length;
    this.set(((this.value === null ? Math.min(by, 0) : this.value + by) + count) % count);
  }

  /**
   * The option that a digit picks while this field is being filled in, or -1.
   * @param {string} key
   */
  withDigit(key) {
    return this.spec.options.findIndex((_, index) => this.#digitOf(index) === key);
  }

  /** @param {number} index */
  #digitOf(index) {
    const { options, in_view } = this.spec;
    if (in_view || options[index].group || options[index].keys.length > 0) return undefined;
    return digitFor(options.slice(0, index).filter((option) => !option.group).length)[0];
  }

  /** @param {string} id */
  #tiles(id) {
    const tiles = this.spec.options.map(({ label, group, keys }, index) => {
      return { ...tile(id, label, keys[0] ?? this.#digitOf(index)), group };
    });
    this.#radios = tiles.map((one) => one.radio);
    const runs = runsOf([...tiles.filter((one) => !one.group), ...tiles.filter((one) => one.group)]);
    const sections = runs.map((run) => {
      const [{ group }] = run;
      const cells = grid(run.map((one) => one.element));
      if (!group) return cells;
      return make("div", { class: "group", role: "group", "aria-label": group }, words("span", "", group), cells);
    });
    return make("fieldset", { class: "field" }, words("legend", "name", this.spec.label), ...sections);
  }
}

export class NumberField {
  /** @type {number | null} */
  value = null;
  #box;
  #slider;
  #onChange;

  /**
   * @param {Amount} spec
   * @param {string} id
   * @param {() => void} onChange
   */
  constructor(spec, id, onChange) {
    const { label, low, high, unit } = spec;
    this.spec = spec;
    this.#onChange = onChange;
    this.#box = make("input", { id, type: "text", inputmode: "numeric", autocomplete: "off", placeholder: "?" });
    this.#box.style.setProperty("--digits", String(String(high).length));
    this.#slider = make("input", { type: "range", min: low, max: high, "aria-label": `${label} (slider)` });
    const ruler = make("div", { class: "ruler" }, this.#slider, ticks(spec));
    const typed = make("span", { class: "typed" }, this.#box, unit);
    const name = make("label", { class: "name", for: id, dir: "auto" }, label);
    this.element = make("div", { class: "field number" }, name, make("div", { class: "amount" }, ruler, typed));
    this.#box.addEventListener("input", () => this.#read());
    this.#slider.addEventListener("input", () => this.set(this.#slider.valueAsNumber));
    this.#followPointer(ruler);
    this.#moveSlider();
  }

  /** What it still needs, if anything. */
  get request() {
    const { label, low, high, unit } = this.spec;
    if (this.value === null) return label;
    return this.value < low || this.value > high ? `From ${low}${unit} to ${high}${unit}` : "";
  }

  /** @param {number} value */
  set(value) {
    this.#box.value = String(Math.min(Math.max(value, this.spec.low), this.spec.high));
    this.#read();
  }

  focus() {
    if (document.activeElement !== this.#slider) this.#box.focus();
  }

  /** @param {number} by */
  move(by) {
    if (this.value !== null) this.set(this.value + by);
  }

  /**
   * Take a key that was pressed outside the box. A digit begins a new number.
   * @param {string} key A digit, or "backspace".
   */
  type(key) {
    this.#box.value = key === "backspace" ? this.#box.value.slice(0, -1) : key;
    this.#box.focus();
    this.#read();
  }

  /** Digits typed beyond the longest number begin a new one. A fraction is kept in sight, but is no value. */
  #read() {
    const latin = (/** @type {string} */ digit) => String(digit.charCodeAt(0) % 16);
    let text = this.#box.value.replace(/[٠-٩۰-۹０-９]/g, latin).replace(/[^\d.,]/g, "");
    const whole = /^\d+$/.test(text);
    if (whole && text.length > String(this.spec.high).length) text = text.slice(-1);
    if (this.#box.value !== text) this.#box.value = text;
    this.value = whole ? Number(text) : null;
    this.#moveSlider();
    this.#onChange();
  }

  /** With no value the slider has no knob, since a starting point would pull answers towards it. */
  #moveSlider() {
    this.#slider.classList.toggle("empty", this.value === null);
    this.#slider.setAttribute("aria-valuetext", this.value === null ? "Not set" : `${this.value}${this.spec.unit}`);
    if (this.value !== null) this.#slider.value = String(this.value);
  }

  /**
   * Some phones move a slider only by its knob, so the ruler takes the pointer itself.
   * @param {HTMLElement} ruler
   */
  #followPointer(ruler) {
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const { left, width } = (ruler.lastElementChild ?? ruler).getBoundingClientRect();
      this.set(Math.round(this.spec.low + ((event.clientX - left) / width) * (this.spec.high - this.spec.low)));
    };
    ruler.addEventListener("pointerdown", (event) => {
      ruler.setPointerCapture(event.pointerId);
      follow(event);
    });
    ruler.addEventListener("pointermove", (event) => ruler.hasPointerCapture(event.pointerId) && follow(event));
    ruler.addEventListener("click", () => this.#slider.focus({ preventScroll: true }));
  }
}

/**
 * Both ends, and round numbers between them.
 * @param {Amount} spec
 */
function ticks({ low, high, unit }) {
  const span = high - low;
  const power = 10 ** Math.max(Math.floor(Math.log10(span / 6)), 0);
  const step = power * ([1, 2, 5].find((size) => span <= 7 * size * power) ?? 10);
  const numbers = [low, high];
  for (let number = Math.ceil(low / step + 0.75) * step; number <= high - 0.75 * step; number += step) {
    numbers.push(number);
  }
  const marks = numbers.map((number) => {
    const mark = make("span", {}, `${number}${unit}`);
    mark.style.left = `${(100 * (number - low)) / span}%`;
    return mark;
  });
  return make("div", { class: "ticks", "aria-hidden": "true" }, ...marks);
}
