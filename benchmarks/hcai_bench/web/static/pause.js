/** The pause dialog, in which the instructions can be read again. */

import { button, fill, make, words } from "./dom.js";
import { Prose } from "./prose.js";

/** @import {NoticeScreen} from "./wire.js" */

export class PauseDialog {
  /** @type {NoticeScreen[]} */
  pages = [];
  #reading = make("div", { class: "instructions", tabindex: 0, role: "region", "aria-label": "Instructions" });
  #resume = button("Go on", () => this.close(), { key: "esc", look: "primary" });
  #top = make("div", { class: "top" }, make("h2", { id: "paused" }, "Paused"), this.#resume);
  #dialog = make("dialog", { class: "pause", "aria-labelledby": "paused" }, this.#top, this.#reading);
  /** @type {Prose[]} */
  #texts = [];
  #banner;
  #onChange;

  /**
   * @param {HTMLElement} banner It moves into the open dialog, so that a countdown is never covered.
   * @param {(paused: boolean) => void} onChange
   */
  constructor(banner, onChange) {
    const home = banner.parentElement;
    this.#banner = banner;
    this.#onChange = onChange;
    document.body.append(this.#dialog);
    this.#dialog.addEventListener("close", () => {
      if (this.isOpen) return; // it was opened again before this event came
      home?.append(banner);
      onChange(false);
    });
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /** @param {string} keys How to play the game that is under way, if any. */
  open(keys) {
    for (const text of this.#texts) text.close();
    this.#texts = this.pages.map((page) => new Prose(page.blocks, 3));
    const pages = this.pages.map((page, at) =>
      make("section", {}, words("h3", "", page.title), this.#texts[at].element),
    );
    const said = pages.some((page) => page.textContent?.includes(keys));
    fill(this.#reading, ...pages, !said && keys && words("p", "", keys));
    this.#top.after(this.#banner);
    this.#dialog.showModal();
    this.#reading.scrollTop = 0;
    this.#resume.focus();
    this.#onChange(true);
  }

  close() {
    this.#dialog.close();
  }
}
