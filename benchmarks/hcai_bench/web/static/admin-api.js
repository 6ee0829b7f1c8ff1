/** The experimenter's requests, and the token that they carry. */

/**
 * @typedef {{name: string, assigned: number, playing: number, completed: number, lost: number}} Arm
 *
 * @typedef {object} Person
 * @property {string} id
 * @property {string | null} recruiter_id
 * @property {string | null} arm
 * @property {string} state
 * @property {number} episodes
 * @property {boolean} connected
 * @property {number | null} waiting_seconds
 * @property {number | null} round_trip_ms
 * @property {string | null} partner
 *
 * @typedef {object} Status
 * @property {string} title
 * @property {string} link
 * @property {boolean} paused
 * @property {number | null} cap
 * @property {number} places_taken
 * @property {boolean} has_bonus
 * @property {Record<string, number>} counts
 * @property {Arm[]} arms
 * @property {Person[]} people
 */

const STORED_AS = `hcai token ${location.pathname}`;
const STATUS_PATIENCE_MS = 15_000;

export class WrongToken extends Error {}

/** @param {string} text A token, or an address that ends in one. */
export function keepToken(text) {
  sessionStorage.setItem(STORED_AS, text.slice(text.lastIndexOf("#") + 1).trim());
}

/** Move a token out of the address bar, where it would be seen, copied and bookmarked. */
export function takeTokenFromAddress() {
  if (!location.hash) return;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
}

export function hasToken() {
  return Boolean(sessionStorage.getItem(STORED_AS));
}

/**
 * @param {string} name
 * @param {RequestInit} options
 */
async function request(name, options = {}) {
  const token = encodeURI(sessionStorage.getItem(STORED_AS) ?? "");
  const headers = { ...options.headers, Authorization: `Bearer ${token}` };
  const response = await fetch(`admin/${name}`, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Error("The server does not answer. What is shown may be out of date.");
  });
  if (response.status === 401) {
    sessionStorage.removeItem(STORED_AS);
    throw new WrongToken("That token is not right.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server answered with error ${response.status}.`);
}

/** @returns {Promise<Status>} */
export async function getStatus() {
  return (await request("status", { signal: AbortSignal.timeout(STATUS_PATIENCE_MS) })).json();
}

/**
 * @param {"pause" | "link" | "withdraw"} name
 * @param {object} body
 */
export function post(name, body) {
  return request(name, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

/**
 * A plain link could not carry the token.
 * @param {string} name
 */
export async function download(name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request(name)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
