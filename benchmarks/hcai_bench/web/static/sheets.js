/** The screens that are a text to read: notices, consent, waiting, and the end. */

import { button, copyable, make, words } from "./dom.js";
import { Prose } from "./prose.js";

/** @import {Answer, Block, ConsentScreen, ExitScreen, NoticeScreen, Page} from "./wire.js" */
/** @import {Child} from "./dom.js" */

/**
 * @param {string} title
 * @param {Block[]} blocks
 * @param {...Child} below
 * @returns {Page}
 */
function sheet(title, blocks, ...below) {
  const heading = make("h1", { dir: "auto", tabindex: -1 }, title);
  const repeatsTitle = blocks[0]?.kind === "heading" && blocks[0].spans.map((span) => span.text).join("") === title;
  const prose = new Prose(repeatsTitle ? blocks.slice(1) : blocks);
  const element = make("section", { class: "sheet" }, heading, blocks.length > 0 && prose.element, ...below);
  return { element, focus: heading, close: () => prose.close() };
}

/**
 * A key does not answer a text whose end has not been seen: it turns the page.
 * @param {HTMLElement} end
 * @param {() => void} answer
 */
function readOnOr(end, answer) {
  if (end.getBoundingClientRect().top < innerHeight) answer();
  else scrollBy(0, 0.8 * innerHeight);
  return true;
}

/**
 * @param {NoticeScreen} screen
 * @param {Answer} answer
 * @returns {Page}
 */
export function noticePage(screen, answer) {
  const goOn = button(screen.button, (event) => answer(null, event), { key: "return", look: "primary" });
  return {
    ...sheet(screen.title, screen.blocks, make("div", { class: "actions" }, goOn)),
    press: (key, event) => key === "return" && readOnOr(goOn, () => answer(null, event)),
  };
}

/**
 * Enter gives no answer, and neither answer is made to look like the right one.
 * @param {ConsentScreen} screen
 * @param {Answer} answer
 * @returns {Page}
 */
export function consentPage(screen, answer) {
  const decline = button("I decline", (event) => answer(false, event), { key: "n" });
  const agree = button("I agree", (event) => answer(true, event), { key: "y" });
  return {
    ...sheet("Consent", screen.blocks, make("div", { class: "actions apart" }, decline, agree)),
    press: (key, event) => ["y", "n"].includes(key) && readOnOr(agree, () => answer(key === "y", event)),
  };
}

/** @param {ExitScreen} screen */
export function exitPage({ title, blocks, tally, code, url }) {
  const link = url && /^https?:/i.test(url) && new URL(url);
  return sheet(
    title,
    blocks,
    tally && words("p", "earned", tally),
    code && make("div", { class: "code" }, make("h2", {}, "Your code"), copyable(code)),
    link &&
      make(
        "div",
        { class: "actions" },
        make("a", { class: "button primary", href: link.href, rel: "noreferrer" }, `Finish at ${link.hostname}`),
      ),
  );
}

export function dots() {
  return make("span", { class: "dots", "aria-hidden": "true" }, make("i"), make("i"), make("i"));
}

/**
 * @param {string} text
 * @returns {Page}
 */
export function waitingPage(text) {
  const heading = make("h1", { dir: "auto", tabindex: -1 }, text);
  return { element: make("section", { class: "lull" }, dots(), heading), focus: heading };
}

/**
 * For when this page cannot go on by itself.
 * @param {string} title
 * @param {string} text
 * @param {string} label The button's.
 * @param {() => void} retry
 */
export function stoppedPage(title, text, label, retry) {
  const actions = make("div", { class: "actions" }, button(label, retry, { look: "primary" }));
  return sheet(title, [], words("p", "", text), actions);
}
