/** Keeps input that was meant for one screen from answering the next. */

const DOUBLE_CLICK_MS = 500;

export class Guard {
  #deafUntil = 0;
  #answeredAt = -Infinity;

  /** @param {HTMLElement} stage */
  constructor(stage) {
    for (const name of ["click", "pointerdown"]) {
      stage.addEventListener(name, (event) => this.#stopIfStray(event), { capture: true });
    }
  }

  /** @param {number} ms For how long from now all input is stray. */
  raise(ms) {
    this.#deafUntil = performance.now() + ms;
  }

  /** @param {Event} event The one that answered a screen. */
  answered(event) {
    this.#answeredAt = event.timeStamp;
  }

  /** @param {Event} event */
  isStray(event) {
    const repeatedClick = event instanceof MouseEvent && event.detail > 1;
    return event.timeStamp < this.#deafUntil || (repeatedClick && event.timeStamp < this.#answeredAt + DOUBLE_CLICK_MS);
  }

  /** @param {Event} event */
  #stopIfStray(event) {
    if (!this.isStray(event)) return;
    event.preventDefault();
    event.stopPropagation();
  }
}
