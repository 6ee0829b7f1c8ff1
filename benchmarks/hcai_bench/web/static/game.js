/** The screens of a game: the view takes the room that is left above a dock, which holds the inputs. */

import { button, fill, make, words, write } from "./dom.js";
import { TurnForm } from "./form.js";
import { dots } from "./sheets.js";
import { evenOut, grid, runsOf } from "./tiles.js";
import { ViewPane } from "./view.js";

/** @import {Answer, Choice, GameScreen, OutcomeScreen, Page, TurnScreen, View} from "./wire.js" */

const MOST_STUCK = 0.55; // of the window's height. A taller dock scrolls with the page

/** It stays in the document from one screen of a game to the next. */
export class Game {
  #pane = new ViewPane();
  #dock = make("div", { class: "dock", role: "group", tabindex: -1 });
  #keys = words("p", "hint keys", "");
  element = make("section", { class: "game" }, make("h1", { class: "unseen" }, "The game"));
  #sizes = new ResizeObserver(() => this.#arrangeSoon());

  constructor() {
    this.element.append(this.#pane.element, this.#dock);
    this.#sizes.observe(this.#dock);
    this.#sizes.observe(this.element);
  }

  /**
   * @param {GameScreen} screen
   * @param {View} view The screen's.
   * @param {Answer} answer
   * @returns {Page}
   */
  show(screen, view, answer) {
    const dock = this.#dock;
    // The view holds still while a partner thinks.
    dock.style.minHeight = screen.kind === "waiting" ? `${dock.offsetHeight}px` : "";
    this.#pane.show(view, screen.kind === "real_time" ? screen.step_ms : 0);
    dock.ariaLabel = screen.kind === "turn" ? "Your turn" : "Game";
    const page = { element: this.element, focus: dock };
    switch (screen.kind) {
      case "turn":
        return { ...page, ...this.#turn(screen, answer) };
      case "outcome":
        return { ...page, ...this.#outcome(screen, answer) };
      case "waiting":
        fill(dock, make("p", { class: "waiting" }, dots(), words("span", "", screen.text)));
        return { ...page, spoken: screen.text };
      case "real_time":
        write(this.#keys, screen.instructions);
        if (!this.#keys.isConnected) fill(dock, this.#keys);
        return { ...page, spoken: screen.instructions };
    }
  }

  close() {
    this.#sizes.disconnect();
    this.#pane.close();
  }

  /**
   * @param {TurnScreen} screen
   * @param {Answer} answer
   * @returns {Partial<Page>}
   */
  #turn({ prompt, instructions }, answer) {
    const form = prompt.form && new TurnForm(prompt.form, this.#pane, instructions, answer);
    const beside = form !== null && prompt.choices.length <= 2; // a form's few alternatives stand beside the prompt
    /** @param {Choice} choice */
    const buttonFor = (choice) => {
      const look = beside && prompt.urgent ? "primary" : undefined;
      const element = button(choice.label, (event) => answer(choice.action, event), { key: choice.keys[0], look });
      element.disabled = !choice.enabled;
      return element;
    };
    const text = make("p", { id: "prompt", class: prompt.urgent && "urgent", dir: "auto" }, prompt.text);
    const groups = beside ? [] : runsOf(prompt.choices).map((run) => grid(run.map(buttonFor)));
    fill(
      this.#dock,
      make("div", { class: form ? "ask" : "ask alone" }, text, ...(beside ? prompt.choices.map(buttonFor) : [])),
      groups.length > 0 && make("div", { class: "choices", role: "group", "aria-labelledby": "prompt" }, ...groups),
      form?.element,
    );
    this.#arrangeSoon();
    return {
      spoken: `${this.#pane.spoken}. ${prompt.text}`,
      press(key, event) {
        const choice = prompt.choices.find((one) => one.enabled && one.keys.includes(key));
        if (choice) answer(choice.action, event);
        return choice !== undefined || (form?.press(key, event) ?? false);
      },
    };
  }

  /**
   * @param {OutcomeScreen} screen
   * @param {Answer} answer
   * @returns {Partial<Page>}
   */
  #outcome({ text }, answer) {
    const goOn = button("Go on", (event) => answer(null, event), { key: "return", look: "primary" });
    fill(this.#dock, make("div", { class: "outcome" }, words("p", "", text), goOn));
    return {
      spoken: `${text} ${this.#pane.spoken}`,
      press(key, event) {
        if (key === "return") answer(null, event);
        return key === "return";
      },
    };
  }

  /** It changes sizes, which an observer of sizes may not do at once. */
  #arrangeSoon() {
    requestAnimationFrame(() => {
      evenOut(this.#dock);
      this.#stick();
    });
  }

  /** A dock that leaves room for the view stays in sight while the view scrolls. */
  #stick() {
    const height = this.#dock.offsetHeight;
    // Nobody should be able to answer without having seen a card, which may hold the advice.
    const card = this.element.querySelector(".cards .value")?.getBoundingClientRect();
    const hidesACard = card !== undefined && card.bottom + scrollY > innerHeight - height;
    const stuck = height < MOST_STUCK * innerHeight && !hidesACard;
    this.#dock.classList.toggle("stuck", stuck);
    this.#dock.classList.toggle("over", stuck && document.documentElement.scrollHeight > innerHeight + 1);
    this.element.style.setProperty("--covered", stuck ? `${height}px` : "0px");
  }
}
