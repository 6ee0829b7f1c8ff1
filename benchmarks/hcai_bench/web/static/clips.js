/** Two clips side by side, with the controls that play them and the buttons that judge them. */

import { button, make, words, write } from "./dom.js";
import { ViewPane } from "./view.js";

/** @import {Answer, ClipsScreen, Frame, Page} from "./wire.js" */

const LEAD_IN = 600; // milliseconds for which the first frame stands, before the clips move

class Clip {
  #pane = new ViewPane();
  #caption = words("p", "caption", "");
  #frames;
  #place = -1;

  /**
   * @param {string} name
   * @param {Frame[]} frames
   * @param {boolean} hasCaptions
   */
  constructor(name, frames, hasCaptions) {
    this.#frames = frames;
    const parts = [words("h2", "side", name), this.#pane.element, hasCaptions && this.#caption];
    this.element = make("div", { class: "clip", role: "group", "aria-label": `${name} clip` }, ...parts);
  }

  /**
   * The shorter clip stays on its last frame.
   * @param {number} frame
   * @param {number} slideMs
   */
  show(frame, slideMs) {
    const place = Math.min(frame, this.#frames.length - 1);
    if (place === this.#place) return;
    this.#place = place;
    this.#pane.show(this.#frames[place].view, slideMs);
    write(this.#caption, this.#frames[place].caption);
  }

  close() {
    this.#pane.close();
  }
}

/** Where both clips stand. They hold still while the page is paused or hidden. */
class Playback {
  frame = 0;
  playing = true;
  #timer = 0;
  #stepMs;
  #show;

  /**
   * @param {number} last
   * @param {number} stepMs
   * @param {(slides: boolean) => void} show
   */
  constructor(last, stepMs, show) {
    this.last = last;
    this.#stepMs = stepMs;
    this.#show = show;
  }

  replay() {
    this.#go(0, true, LEAD_IN);
  }

  toggle() {
    if (!this.playing && this.frame === this.last) this.replay();
    else this.#go(this.frame, !this.playing);
  }

  /** @param {number} by */
  step(by) {
    this.#go(Math.min(Math.max(this.frame + by, 0), this.last), false);
  }

  close() {
    clearTimeout(this.#timer);
  }

  /**
   * @param {number} frame
   * @param {boolean} playing
   * @param {number} wait
   */
  #go(frame, playing, wait = 0) {
    const slides = playing && frame === this.frame + 1;
    this.frame = frame;
    this.playing = playing && frame < this.last;
    this.#show(slides);
    clearTimeout(this.#timer);
    if (this.playing) this.#timer = setTimeout(() => this.#tick(), wait + this.#stepMs);
  }

  #tick() {
    const isAway = ["paused", "hidden"].includes(document.body.dataset.attention ?? "");
    this.#go(isAway ? this.frame : this.frame + 1, true);
  }
}

/**
 * @param {ClipsScreen} screen
 * @param {Answer} answer
 * @returns {Page}
 */
export function clipsPage({ left, right, step_ms, smooth, legend, prompt }, answer) {
  const hasCaptions = !smooth || [...left, ...right].some((frame) => frame.caption);
  const clips = [new Clip("Left", left, hasCaptions), new Clip("Right", right, hasCaptions)];
  const frames = Math.max(left.length, right.length);
  const bar = make("progress", { max: Math.max(frames - 1, 1), "aria-label": "Place in the clips" });
  const count = words("span", "count", "");
  const playback = new Playback(frames - 1, step_ms, (slides) => {
    for (const clip of clips) clip.show(playback.frame, smooth && slides ? step_ms : 0);
    bar.value = playback.frame;
    write(count, `${playback.frame + 1} of ${frames}`);
    write(controls[1].querySelector(".label") ?? controls[1], playback.playing ? "Stop" : "Play");
  });
  /** @type {[label: string, key: string, act: () => void][]} */
  const acts = [
    ["Replay", "r", () => playback.replay()],
    ["Stop", "space", () => playback.toggle()],
    ["Back", "b", () => playback.step(-1)],
    ["Next", "n", () => playback.step(1)],
  ];
  const controls = acts.map(([label, key, act]) => button(label, act, { key, look: "small" }));
  const answers = prompt.choices.map((one) =>
    button(one.label, (event) => answer(one.action, event), { key: one.keys[0] }),
  );
  const dock = make(
    "div",
    { class: "dock", role: "group", tabindex: -1, "aria-labelledby": "prompt" },
    make("div", { class: "playback" }, ...controls, bar, count),
    make("div", { class: "ask alone" }, make("p", { id: "prompt" }, prompt.text)),
    make("div", { class: "verdicts" }, ...answers),
  );
  // A button that was clicked would keep the focus, and take Space for itself.
  for (const control of controls)
    control.addEventListener("click", (event) => event.detail && dock.focus({ preventScroll: true }));
  const pair = make("div", { class: "pair" }, ...clips.map((clip) => clip.element));
  const title = make("h1", { class: "unseen" }, "Two clips");
  playback.replay();
  return {
    element: make("section", { class: "game clips" }, title, words("p", "legend", legend), pair, dock),
    focus: dock,
    spoken: `${legend} ${prompt.text}`,
    press(key, event) {
      const choice = prompt.choices.find((one) => one.keys.includes(key));
      const act = acts.find((one) => one[1] === key);
      if (choice) answer(choice.action, event);
      act?.[2]();
      return Boolean(choice || act);
    },
    close() {
      playback.close();
      for (const clip of clips) clip.close();
    },
  };
}
