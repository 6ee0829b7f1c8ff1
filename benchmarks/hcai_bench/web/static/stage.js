/** The part of the page that shows one screen at a time. */

import { clipsPage } from "./clips.js";
import { fill, write } from "./dom.js";
import { Game } from "./game.js";
import { questionPage } from "./question.js";
import { consentPage, exitPage, noticePage, waitingPage } from "./sheets.js";

/** @import {Answer, Page, Screen} from "./wire.js" */

export class Stage {
  /** @type {Page | null} */
  page = null;
  /** @type {Game | null} */
  #game = null;
  #announcer;

  /**
   * @param {HTMLElement} element
   * @param {HTMLElement} announcer A live region.
   */
  constructor(element, announcer) {
    this.element = element;
    this.#announcer = announcer;
  }

  /**
   * @param {Screen} screen
   * @param {Answer} answer
   */
  show(screen, answer) {
    const page = this.#pageFor(screen, answer);
    const isNextStep = screen.kind === "real_time" && this.element.dataset.kind === "real_time";
    if (!isNextStep) this.put(page, screen.kind);
  }

  /**
   * @param {Page} page
   * @param {string} kind
   */
  put(page, kind) {
    this.page?.close?.();
    if (page.element !== this.#game?.element) {
      this.#game?.close();
      this.#game = null;
    }
    this.page = page;
    this.element.dataset.kind = kind;
    if (!page.element.isConnected) fill(this.element, page.element);
    scrollTo(0, 0);
    this.focus();
    fill(this.#announcer);
    write(this.#announcer, page.spoken ?? "");
  }

  focus() {
    this.page?.focus.focus({ preventScroll: true });
  }

  /**
   * @param {Screen} screen
   * @param {Answer} answer
   * @returns {Page}
   */
  #pageFor(screen, answer) {
    switch (screen.kind) {
      case "notice":
      case "explain":
        return noticePage(screen, answer);
      case "consent":
        return consentPage(screen, answer);
      case "question":
        return questionPage(screen, answer);
      case "clips":
        return clipsPage(screen, answer);
      case "exit":
        return exitPage(screen);
      default:
        if (!screen.view) return waitingPage("text" in screen ? screen.text : "");
        this.#game ??= new Game();
        return this.#game.show(screen, screen.view, answer);
    }
  }
}
