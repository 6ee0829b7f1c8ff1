/** A table that is brought up to date in place, so that focus and selected text survive. */

import { fill, make, write } from "./dom.js";

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: Item) => string | number | null} [text]
 * @property {(item: Item) => string} [look] The cell's classes.
 * @property {(item: Item) => HTMLElement[]} [controls] Made once for each row, in place of text.
 */

/** @template Item */
export class LiveTable {
  /** @type {Map<unknown, HTMLTableRowElement>} */
  #rows = new Map();
  #body;
  #columns;

  /**
   * @param {HTMLElement} head
   * @param {HTMLElement} body
   * @param {Column<Item>[]} columns The text of the first tells rows apart.
   */
  constructor(head, body, columns) {
    this.#body = body;
    this.#columns = columns;
    fill(head, make("tr", {}, ...columns.map(({ title }) => make("th", { scope: "col" }, title))));
  }

  /** @param {Item[]} items */
  show(items) {
    const before = this.#rows;
    this.#rows = new Map();
    for (const item of items) {
      const key = this.#columns[0].text?.(item);
      const row = before.get(key) ?? this.#newRow(item);
      this.#rows.set(key, row);
      for (const [at, { text, look }] of this.#columns.entries()) {
        row.cells[at].className = look?.(item) ?? "";
        if (text) write(row.cells[at].children[0], String(text(item) ?? ""));
      }
    }
    for (const [key, row] of before) if (!this.#rows.has(key)) row.remove();
    for (const [at, row] of [...this.#rows.values()].entries()) {
      if (this.#body.children[at] !== row) this.#body.insertBefore(row, this.#body.children[at] ?? null);
    }
  }

  /** @param {Item} item */
  #newRow(item) {
    const cells = this.#columns.map(({ title, controls }, at) => {
      if (controls) return make("td", {}, make("div", { class: "controls" }, ...controls(item)));
      return at ? make("td", { "data-title": title }, make("bdi")) : make("th", { scope: "row" }, make("bdi"));
    });
    return make("tr", {}, ...cells);
  }
}
