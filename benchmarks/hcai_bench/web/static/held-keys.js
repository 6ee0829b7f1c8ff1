/** Tells the server which keys are down in a real-time game. */

import { isTheBrowsers, placeOf } from "./keys.js";

export class HeldKeys {
  /** @type {string[]} The keys that the game has a use for. There are none outside a real-time game. */
  bound = [];
  /** @type {Map<string, string>} What is down: the key's name, by its code. */
  #down = new Map();
  #send;

  /** @param {(key: string, down: boolean) => void} send */
  constructor(send) {
    this.#send = send;
    addEventListener("keyup", (event) => {
      const key = this.#down.get(event.code);
      this.#down.delete(event.code);
      if (key && this.bound.includes(key)) send(key, false);
    });
  }

  /**
   * A key that is already down when the game starts or goes on is heard at its first repeat.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const key = placeOf(event);
    if (!this.bound.includes(key) || isTheBrowsers(event)) return;
    event.preventDefault();
    if (this.#down.has(event.code)) return;
    this.#down.set(event.code, key);
    this.#send(key, true);
  }

  /** The server lets go of every key when the page loses its attention or its connection. */
  forget() {
    this.#down.clear();
  }
}
