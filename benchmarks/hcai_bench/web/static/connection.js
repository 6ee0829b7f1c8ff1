/** The socket to the server. It numbers what it sends, answers pings, and comes back when it is lost. */

/** @import {Message} from "./wire.js" */
/** @typedef {"retrying" | "replaced" | "no_cookies"} Loss */

const SILENCE_MS = 30_000;
const FIRST_DELAY_MS = 400;
const LONGEST_DELAY_MS = 5000;
/** @type {Record<number, Loss>} */
const FINAL_CLOSE_CODES = { 4000: "replaced", 4002: "no_cookies" };

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #sent = 0;
  #failures = 0;
  #timer = 0;
  #listener;

  /** @param {{opened(): void, received(message: Message): void, lost(why: Loss): void}} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  open() {
    this.close();
    const address = new URL(`socket${location.search}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    this.#socket = socket;
    this.#sent = 0;
    this.#watchForSilence();
    socket.onopen = () => {
      const touchOnly = matchMedia("(any-pointer: coarse)").matches && !matchMedia("(any-pointer: fine)").matches;
      this.send({ type: "hello", touch_only: touchOnly });
      this.#listener.opened();
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = (event) => this.#lose(FINAL_CLOSE_CODES[event.code] ?? "retrying");
  }

  /** Close it, and do not try again. */
  close() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  /**
   * Nothing is queued: what cannot be sent now would be out of date later.
   * @param {{type: string} & Record<string, unknown>} message
   * @returns {boolean} Whether it was sent.
   */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify({ ...message, seq: ++this.#sent }));
    return true;
  }

  /** @param {Message} message */
  #receive(message) {
    this.#watchForSilence();
    if (message.type === "screen") this.#failures = 0;
    if (message.type === "ping") this.send({ type: "pong", number: message.number });
    else this.#listener.received(message);
  }

  #watchForSilence() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose("retrying"), SILENCE_MS);
  }

  /** @param {Loss} why */
  #lose(why) {
    this.close();
    if (why === "retrying") {
      const delay = Math.min(FIRST_DELAY_MS * 2 ** this.#failures++, LONGEST_DELAY_MS);
      this.#timer = setTimeout(() => this.open(), (delay * (1 + Math.random())) / 2);
    }
    this.#listener.lost(why);
  }
}
