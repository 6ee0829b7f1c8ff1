/** A line above the screen, with a countdown if it has one. */

import { fill, make, words, write } from "./dom.js";

/** @import {Hold} from "./wire.js" */

export class Banner {
  #timer = 0;
  #text = words("span", "", "");
  #clock = make("span", { class: "clock", role: "timer", "aria-live": "off" });
  #line = make("p", {}, this.#text, this.#clock);

  /** @param {HTMLElement} element A live region. */
  constructor(element) {
    this.element = element;
  }

  /** @param {Hold | null} hold */
  show(hold) {
    clearInterval(this.#timer);
    if (!hold) return fill(this.element);
    write(this.#text, hold.text);
    this.#line.classList.toggle("blocking", hold.blocking);
    this.#clock.hidden = hold.seconds === null;
    if (hold.seconds !== null) {
      const end = performance.now() + 1000 * hold.seconds;
      const tick = () => write(this.#clock, onAClock((end - performance.now()) / 1000));
      tick();
      this.#timer = setInterval(tick, 100);
    }
    if (!this.#line.isConnected) fill(this.element, this.#line);
  }
}

/** @param {number} seconds */
function onAClock(seconds) {
  const whole = Math.max(Math.ceil(seconds), 0);
  return whole < 60 ? String(whole) : `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
