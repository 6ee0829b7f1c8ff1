/** Any view of a game: a line of status, then its words and tables beside its picture. */

import { fill, make, words } from "./dom.js";
import { inbox, spokenEmail } from "./mailbox.js";
import { Picture } from "./picture.js";
import { runsOf } from "./tiles.js";

/** @import {Fact, Row, Table, View} from "./wire.js" */

const LONG_TEXT = 280; // characters. A longer text is set smaller, and its cards stand beside it

/** It lasts from one screen to the next, so that the picture never blinks. */
export class ViewPane {
  /** @type {(name: string) => void} Called for a click on a named row or thing. */
  onPick = () => {};
  #picture = new Picture();
  #status = make("div", { class: "status" });
  #words = make("div", { class: "words" });
  #figure = make("div", { class: "figure" }, make("div", { class: "frame" }, this.#picture.element));
  #aside = make("div", { class: "aside" });
  element = make("div", { class: "view" }, this.#status, this.#aside, this.#figure, this.#words);
  /** @type {View | null} */
  #view = null;
  #written = "";
  /** @type {{name: string, row: HTMLElement, header: HTMLElement}[]} */
  #rows = [];

  constructor() {
    this.#picture.onPick = (name) => this.onPick(name);
  }

  /**
   * @param {View} view
   * @param {number} stepMs How long things take to slide to their new places, in a real-time game.
   */
  show(view, stepMs = 0) {
    this.#view = view;
    this.onPick = () => {};
    const written = JSON.stringify({ ...view, picture: Boolean(view.picture) });
    if (!stepMs || written !== this.#written) this.#write(view);
    this.#written = written;
    if (view.picture) this.#picture.show(view.picture, { stepMs, marked: view.marked });
  }

  /** @param {string[]} picked The names to outline as picked. */
  showPicked(picked) {
    for (const { name, row } of this.#rows) row.classList.toggle("picked", picked.includes(name));
    if (this.#view?.picture) this.#picture.show(this.#view.picture, { marked: this.#view.marked, picked });
  }

  /**
   * The cell that names a row.
   * @param {string} name
   */
  headerOf(name) {
    return this.#rows.find((one) => one.name === name)?.header;
  }

  /** What a screen reader is told at each turn. Tables are left for the person to explore. */
  get spoken() {
    if (!this.#view) return "";
    const { title, score, facts, text, cards, picture, mailbox } = this.#view;
    const said = [score ?? [], facts, cards].flat().map((fact) => `${fact.label} ${fact.value}`);
    return [title, text, mailbox && spokenEmail(mailbox), picture?.description, ...said]
      .flatMap((part) => (part ? [/[.!?]$/.test(part) ? part : `${part}.`] : []))
      .join(" ");
  }

  close() {
    this.#picture.close();
  }

  /** @param {View} view */
  #write(view) {
    const { title, score, facts, text, board, tables, cards, picture, mailbox } = view;
    const boxes = cards.length > 0 && make("dl", { class: "cards" }, ...cards.map((card) => pair(card, card.detail)));
    const isCrowded = tables.length > 0 && picture !== null; // cards then stand above the picture, which can shrink
    this.#rows = [];
    fill(this.#aside, isCrowded && boxes);
    fill(
      this.#status,
      title && words("h2", "", title),
      score && make("p", { class: "score", dir: "auto" }, `${score.label} `, make("strong", {}, score.value)),
      facts.length > 0 && make("dl", { class: "facts" }, ...facts.map((fact) => pair(fact, ""))),
    );
    fill(
      this.#words,
      text && words("p", "passage", text),
      board && make("pre", { class: "board", tabindex: 0, role: "group", "aria-label": "Board" }, board),
      ...tables.map((table) => this.#table(table, view.marked)),
      mailbox ? inbox(mailbox, boxes) : !isCrowded && boxes,
    );
    this.#figure.hidden = !picture;
    this.element.classList.toggle("split", Boolean(picture) && this.#words.hasChildNodes());
    this.#words.classList.toggle("long", text.length > LONG_TEXT);
    this.#words.classList.toggle("columns", text.length > LONG_TEXT && cards.length > 0 && !picture);
  }

  /**
   * @param {Table} table
   * @param {string[]} marked
   */
  #table({ columns, rows }, marked) {
    const head = make("tr", {}, ...columns.map((column) => make("th", { scope: "col", dir: "auto" }, column)));
    const groups = runsOf(rows).map((run) => make("tbody", {}, ...run.map((row) => this.#row(row, marked))));
    const element = make("div", { class: "table" }, make("table", {}, make("thead", {}, head), ...groups));
    // A table that is wider than the window scrolls sideways in its own box, which the keyboard must reach.
    requestAnimationFrame(() => {
      if (element.scrollWidth > element.clientWidth) element.tabIndex = 0;
    });
    element.style.setProperty("--rows", String(rows.length + 1));
    element.style.setProperty("--columns", String(columns.length));
    return element;
  }

  /**
   * @param {Row} row
   * @param {string[]} marked
   */
  #row({ cells, name }, marked) {
    const naming = name ? Math.max(cells.indexOf(name), 0) : -1;
    const elements = cells.map((cell, column) => {
      const content = typeof cell === "string" ? cell : make("span", { class: `chip ${cell.colour}` }, cell.text);
      return column === naming ? make("th", { scope: "row" }, make("bdi", {}, content)) : make("td", {}, content);
    });
    const row = make("tr", { class: marked.includes(name) && "marked" }, ...elements);
    if (name) {
      row.addEventListener("click", () => this.onPick(name));
      this.#rows.push({ name, row, header: elements[naming] });
    }
    return row;
  }
}

/**
 * @param {Fact} fact
 * @param {string} detail
 */
function pair({ label, value }, detail) {
  return make("div", {}, words("dt", "", label), words("dd", "value", value), detail && words("dd", "detail", detail));
}
