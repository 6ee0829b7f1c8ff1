/** Tells the server which keys are down in a real-time game. */

import { isTheBrowsers, placeOf } from "./keys.js";

export class HeldKeys {
  /** @type {string[]} The keys that the game has a use for. There are none outside a real-time game. */
  #bound = [];
  /** @type {Map<string, string>} What is down: the key's name, by its code. */
  #down = new Map();
  #send;

  /** @param {(key: string, down: boolean) => void} send */
  constructor(send) {
    this.#send = send;
    addEventListener("keyup", (event) => {
      const key = this.#down.get(event.code);
      this.#down.delete(event.code);
      if (key) send(key, false);
    });
  }

  get listening() {
    return this.#bound.length > 0;
  }

  /**
   * With no keys, those that are down are let go, or they would still be down in the next game.
   * @param {string[]} keys
   */
  listenFor(keys) {
    this.#bound = keys;
    if (this.listening) return;
    for (const key of this.#down.values()) this.#send(key, false);
    this.forget();
  }

  /**
   * A key that is already down when the game starts or goes on is heard at its first repeat.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const key = placeOf(event);
    if (!this.#bound.includes(key) || isTheBrowsers(event)) return;
    event.preventDefault();
    if (this.#down.has(event.code)) return;
    this.#down.set(event.code, key);
    this.#send(key, true);
  }

  /** The server lets go of every key when the page loses the person's attention. */
  forget() {
    this.#down.clear();
  }
}
