/** Making elements. Text always becomes a text node, so nothing is ever read as HTML. */

import { capOf } from "./keys.js";

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes Those that are false are left out.
 * @param {...Child} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * An element with text that somebody else wrote, in any script and direction.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {string} text
 */
export function words(tag, className, text) {
  return make(tag, { class: className || undefined, dir: "auto" }, text);
}

/**
 * Text that has not changed is left alone, so that it stays selected and is not read aloud again.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @param {string | undefined} key */
export function keyCap(key) {
  return key ? make("kbd", { "aria-hidden": "true" }, capOf(key)) : null;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} onClick
 * @param {{key?: string, look?: string}} options The key to show on it, and its classes.
 */
export function button(label, onClick, { key, look } = {}) {
  const element = make("button", { type: "button", class: look }, keyCap(key), words("span", "label", label));
  element.addEventListener("click", onClick);
  return element;
}

/**
 * A text to be copied, such as a code. Where the clipboard is closed to us, the text is left selected.
 * @param {string} text
 */
export function copyable(text) {
  const shown = make("code", { translate: "no" }, text);
  const result = make("span", { class: "copied", role: "status" });
  const copy = async () => {
    getSelection()?.selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      write(result, "Copied.");
    } catch {
      write(result, "It is selected. Please copy it yourself.");
    }
  };
  return make("div", { class: "copyable" }, shown, button("Copy", copy), result);
}
