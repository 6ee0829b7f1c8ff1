/** A question of a questionnaire or a quiz. */

import { button, make, words, write } from "./dom.js";
import { digitFor } from "./keys.js";
import { tile } from "./tiles.js";

/** @import {Answer, Page, QuestionScreen, Value} from "./wire.js" */
/** @typedef {{element: HTMLElement, focus?: HTMLElement, value(): Value, press(key: string): boolean}} Input */

const LONGEST_ANSWER = 2000; // as in live/screens.py
const onScreenKeys = matchMedia("(pointer: coarse)");

/**
 * @param {QuestionScreen} screen
 * @param {Answer} answer
 * @returns {Page}
 */
export function questionPage(screen, answer) {
  const input = screen.style === "text" ? textBox() : radios(screen);
  /** @param {Event} event */
  const submit = (event) => {
    if (input.value() !== null) answer(input.value(), event);
  };
  const heading = make("h1", { id: "question", dir: "auto", tabindex: -1 }, screen.text);
  const next = button("Next", submit, { key: "return", look: "primary" });
  const note = screen.note && words("p", "note", screen.note);
  const actions = make("div", { class: "actions" }, next);
  const element = make("form", { class: "sheet question", "aria-labelledby": "question" });
  element.append(note, heading, input.element, actions);
  const update = () => {
    next.disabled = input.value() === null;
  };
  update();
  element.addEventListener("change", update);
  element.addEventListener("submit", (event) => event.preventDefault());
  return {
    element,
    focus: input.focus ?? heading,
    spoken: screen.note,
    press(key, event) {
      if (key !== "return") return input.press(key);
      const breaksALine = event.shiftKey || onScreenKeys.matches;
      if (breaksALine && event.target instanceof HTMLTextAreaElement) return false;
      submit(event);
      return true;
    },
  };
}

/**
 * @param {QuestionScreen} screen
 * @returns {Input}
 */
function radios({ style, points, ends, choices }) {
  const isScale = style === "likert";
  const values = isScale ? Array.from({ length: points }, (_, index) => index + 1) : choices;
  const tiles = values.map((value, index) => tile("answer", String(value), isScale ? "" : digitFor(index)[0]));
  const element = make(
    "div",
    { role: "radiogroup", "aria-labelledby": "question" },
    make("div", { class: isScale ? "scale" : "list" }, ...tiles.map((one) => one.element)),
  );
  if (isScale) {
    element.append(make("div", { class: "ends", "aria-hidden": "true" }, ...ends.map((end) => words("span", "", end))));
    for (const [side, index] of [0, points - 1].entries()) {
      if (ends[side]) tiles[index].radio.setAttribute("aria-label", `${index + 1}: ${ends[side]}`);
    }
  }
  const chosen = () => tiles.findIndex((one) => one.radio.checked);
  return {
    element,
    value: () => values[chosen()] ?? null,
    press(key) {
      const move = { left: -1, up: -1, right: 1, down: 1 }[key];
      const typed = tiles.findIndex((_, index) => digitFor(index).includes(key));
      const radio = tiles[move ? Math.min(Math.max(chosen() + move, 0), tiles.length - 1) : typed]?.radio;
      if (!radio) return false;
      radio.checked = true;
      radio.focus();
      radio.dispatchEvent(new Event("change", { bubbles: true }));
      return true;
    },
  };
}

/** @returns {Input} */
function textBox() {
  const labels = { "aria-labelledby": "question", "aria-describedby": "room" };
  const box = make("textarea", { rows: 6, maxlength: LONGEST_ANSWER, dir: "auto", ...labels });
  const hint = make("p", { id: "room", class: "hint" });
  const invitation = `Type your answer, or leave it empty.${onScreenKeys.matches ? "" : " Shift+Enter starts a new line."}`;
  const update = () => {
    const full = box.value.length >= LONGEST_ANSWER;
    write(hint, full ? "There is no room for more." : invitation);
  };
  update();
  box.addEventListener("input", update);
  return {
    element: make("div", {}, box, hint),
    focus: box,
    value: () => box.value.replace(/\p{Surrogate}/gu, "").trim(), // the server refuses half a character
    press: () => false,
  };
}
