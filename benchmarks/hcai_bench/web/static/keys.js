/** Keys, by the names that screens give them, such as "w", "up", "space" and "return". */

/** @type {Record<string, string>} */
const NAMES = { " ": "space", Enter: "return", PageUp: "page up", PageDown: "page down" };
/** @type {Record<string, string>} */
const CAPS = { return: "Enter", left: "←", right: "→", up: "↑", down: "↓" };

/**
 * The key by its place on the keyboard, so that W A S D keep their shape in any layout.
 * @param {KeyboardEvent} event
 */
export function placeOf(event) {
  return /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase() ?? printedOn(event);
}

/**
 * The key by the Latin letter that it types. Digits, and the letters of other scripts, go by their place.
 * @param {KeyboardEvent} event
 */
export function nameOf(event) {
  return /^[a-z]$/i.test(event.key) ? printedOn(event) : placeOf(event);
}

/** @param {KeyboardEvent} event */
function printedOn(event) {
  return NAMES[event.key] ?? event.key.replace(/^Arrow/, "").toLowerCase();
}

/** @param {string} key */
export function capOf(key) {
  return CAPS[key] ?? key[0].toUpperCase() + key.slice(1);
}

/**
 * The key of the option at this index of a list: 1 to 9, then 0, then none.
 * @param {number} index
 */
export function digitFor(index) {
  return index < 10 ? [String((index + 1) % 10)] : [];
}

/**
 * Whether the key belongs to the browser: a shortcut of its own, or one that presses the focused button or link.
 * @param {KeyboardEvent} event
 */
export function isTheBrowsers(event) {
  const presses = ["Enter", " "].includes(event.key) && event.target instanceof Element;
  const onControl = presses && event.target.closest("button, a") !== null;
  return event.ctrlKey || event.metaKey || event.altKey || event.isComposing || onControl;
}
