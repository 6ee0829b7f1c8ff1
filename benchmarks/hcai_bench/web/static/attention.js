/** Whether the person is looking at the page, and for how long they have looked at a screen. */

/** @typedef {"active" | "blurred" | "hidden" | "paused"} State */

export class Attention {
  /** @type {State} */
  state = "active";
  #paused = false;
  #onChange;

  /** @param {(state: State) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.state = this.#current();
    document.addEventListener("visibilitychange", () => this.#update());
    for (const name of ["focus", "blur"]) addEventListener(name, () => this.#update());
  }

  /** Whether the screen is out of sight. */
  get away() {
    return this.state === "hidden" || this.state === "paused";
  }

  /** @param {boolean} paused */
  setPaused(paused) {
    this.#paused = paused;
    this.#update();
  }

  /** @returns {State} */
  #current() {
    if (document.hidden) return "hidden";
    if (this.#paused) return "paused";
    return document.hasFocus() ? "active" : "blurred";
  }

  #update() {
    const state = this.#current();
    if (state === this.state) return;
    this.state = state;
    this.#onChange(state);
  }
}

/** Times a response, from the frame that shows a screen. It runs on the clock of `event.timeStamp`. */
export class Stopwatch {
  #banked = 0;
  /** @type {number | null} */
  #since = null;
  #frame = 0;

  reset() {
    this.stop();
    this.#banked = 0;
  }

  /** Go on from the next frame, unless it is running already. */
  run() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      this.#since ??= performance.now();
    });
  }

  stop() {
    cancelAnimationFrame(this.#frame);
    this.#banked = this.read(performance.now());
    this.#since = null;
  }

  /** @param {number} time */
  read(time) {
    return this.#banked + Math.max(time - (this.#since ?? time), 0);
  }
}
