/** Radio buttons that look like tiles, and the grid that holds tiles or buttons. */

import { keyCap, make, words } from "./dom.js";

const SHORT_LABEL = 24; // characters

/**
 * @param {string} group The name that the radio buttons of one question share.
 * @param {string} label
 * @param {string} [key]
 */
export function tile(group, label, key) {
  const radio = make("input", { type: "radio", name: group });
  return { radio, element: make("label", { class: "tile" }, radio, keyCap(key), words("span", "label", label)) };
}

/**
 * As many columns as the labels allow. A short label may take two lines.
 * @param {HTMLElement[]} cells
 */
export function grid(cells) {
  const labels = cells.map((cell) => cell.querySelector(".label")?.textContent ?? "");
  const longest = Math.max(...labels.map((label) => label.length));
  const longestWord = Math.max(...labels.flatMap((label) => label.split(" ")).map((word) => word.length));
  const isWordy = longest > SHORT_LABEL;
  const element = make("div", { class: isWordy ? "grid wordy" : "grid" }, ...cells);
  element.style.setProperty("--letters", String(isWordy ? Math.min(longest, 48) : Math.max(longestWord, longest / 2)));
  element.style.setProperty("--cells", String(cells.length));
  return element;
}

/**
 * Share out the cells of each grid evenly among its rows: two and two, not three and one.
 * @param {HTMLElement} container
 */
export function evenOut(container) {
  const grids = /** @type {NodeListOf<HTMLElement>} */ (container.querySelectorAll(".grid"));
  for (const { style, children } of grids) {
    style.removeProperty("--across");
    const rows = new Set([...children].map((cell) => cell.getBoundingClientRect().top)).size;
    style.setProperty("--across", String(Math.ceil(children.length / rows)));
  }
}

/**
 * Runs of neighbours that are in the same group.
 * @template {{group: string}} Item
 * @param {Item[]} items
 */
export function runsOf(items) {
  /** @type {Item[][]} */
  const runs = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run?.[0].group === item.group) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
