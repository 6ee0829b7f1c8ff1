/** Radio buttons that look like tiles, and the grid that holds tiles or buttons. */

import { keyCap, make, words } from "./dom.js";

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
 * As many columns as the longest label allows.
 * @param {HTMLElement[]} cells
 */
export function grid(cells) {
  const longest = Math.max(...cells.map((cell) => cell.querySelector(".label")?.textContent?.length ?? 0));
  const element = make("div", { class: longest > 24 ? "grid wordy" : "grid" }, ...cells);
  element.style.setProperty("--letters", String(Math.min(longest, 48)));
  element.style.setProperty("--cells", String(cells.length));
  return element;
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
