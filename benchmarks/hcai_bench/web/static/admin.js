/** The experimenter's page: progress, attrition, who is waiting, and what can be done about it. */

import { download, getStatus, hasToken, keepToken, post, takeTokenFromAddress, WrongToken } from "./admin-api.js";
import { LiveTable } from "./admin-table.js";
import { button, byId, copyable, fill, make, words, write } from "./dom.js";

/** @import {Arm, Person, Status} from "./admin-api.js" */

const REFRESH_MS = 2000;
const MOST_ROWS = 300;

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const token = /** @type {HTMLInputElement} */ (byId("token"));

/** @type {LiveTable<Arm>} */
const arms = new LiveTable(byId("arm-columns"), byId("arms"), [
  { title: "Arm", text: (arm) => arm.name },
  { title: "Assigned", text: (arm) => arm.assigned },
  { title: "Playing", text: (arm) => arm.playing },
  { title: "Completed", text: (arm) => arm.completed },
  { title: "Lost", text: (arm) => arm.lost },
  { title: "Attrition", text: (arm) => (arm.assigned ? `${Math.round((100 * arm.lost) / arm.assigned)}%` : null) },
]);

/** @type {LiveTable<Person>} */
const people = new LiveTable(byId("people-columns"), byId("people"), [
  { title: "Id", text: (person) => person.id, look: () => "id" },
  { title: "Recruiter's id", text: (person) => person.recruiter_id, look: () => "id" },
  { title: "Arm", text: (person) => person.arm },
  { title: "State", text: stateOf, look: (person) => (person.waiting_seconds === null ? "" : "waits") },
  { title: "Episodes", text: (person) => person.episodes },
  { title: "Partner", text: (person) => person.partner, look: () => "id" },
  { title: "Connection", text: connectionOf, look: (person) => (person.connected ? "online" : "offline") },
  {
    title: "Actions",
    controls: ({ id }) => [rowButton("New link", id, giveLink), rowButton("Withdraw", id, confirmWithdrawal)],
  },
]);

/** @type {Status | null} */
let status = null;
let timer = 0;

/** @param {Person} person */
function stateOf({ state, waiting_seconds: waited }) {
  if (waited === null) return state;
  return `${state} (${Math.floor(waited / 60)}:${String(Math.floor(waited % 60)).padStart(2, "0")})`;
}

/** @param {Person} person */
function connectionOf({ connected, round_trip_ms: ms }) {
  if (!connected) return "offline";
  return ms === null ? "online" : `online, ${Math.round(ms)} ms`;
}

/**
 * @param {string} label
 * @param {string} id
 * @param {(id: string) => unknown} act
 */
function rowButton(label, id, act) {
  const element = button(label, (event) => attempt(event, () => act(id)), { look: "small" });
  element.ariaLabel = `${label}: ${id}`;
  return element;
}

async function refresh() {
  try {
    status = hasToken() ? await getStatus() : null;
    write(byId("trouble"), "");
  } catch (error) {
    if (error instanceof WrongToken) status = null;
    write(byId("trouble"), reasonFor(error));
  }
  byId("sign-in").hidden = hasToken();
  byId("board").hidden = !status;
  if (status) show(status);
  clearTimeout(timer);
  if (hasToken()) timer = setTimeout(refresh, REFRESH_MS);
}

/** @param {Status} status */
function show({ title, link, paused, cap, places_taken: taken, has_bonus, counts, ...lists }) {
  document.title = `Experimenter: ${title}`;
  write(byId("title"), title || "Study");
  const isFull = cap !== null && taken >= cap;
  write(byId("enrolment"), paused ? "Enrolment is paused" : isFull ? "The study is full" : "Enrolment is open");
  byId("enrolment").className = paused || isFull ? "closed" : "online";
  write(byId("pause"), paused ? "Resume enrolment" : "Pause enrolment");
  byId("bonus").hidden = !has_bonus;
  write(byId("places"), cap === null ? `${taken} taken, with no cap` : `${taken} of ${cap} taken`);
  Object.assign(byId("progress"), { hidden: cap === null, max: cap || 1, value: taken });
  if (byId("link").querySelector("code")?.textContent !== link) fill(byId("link"), copyable(link));
  const tiles = Object.entries(counts).map(([label, count]) => {
    return make("div", {}, words("dt", "", label), make("dd", {}, String(count)));
  });
  if (tiles.map((tile) => tile.textContent).join("") !== byId("counts").textContent) fill(byId("counts"), ...tiles);
  arms.show(lists.arms);
  showPeople(lists.people);
}

/**
 * The newest come first.
 * @param {Person[]} everybody
 */
function showPeople(everybody) {
  const wanted = filter.value.trim().toLowerCase();
  const found = everybody.filter(({ id, recruiter_id, arm, state }) =>
    [id, recruiter_id, arm, state].some((text) => text?.toLowerCase().includes(wanted)),
  );
  people.show(found.slice(-MOST_ROWS).reverse());
  const nobody = everybody.length > 0 ? "Nobody matches." : "Nobody has joined yet.";
  const more =
    found.length > MOST_ROWS ? `These are the newest ${MOST_ROWS} of ${found.length}. Search for others.` : "";
  write(byId("left-out"), found.length > 0 ? more : nobody);
}

/** @param {string} id */
async function giveLink(id) {
  const { link } = await (await post("link", { id })).json();
  const text =
    "With this link they go on in another browser. Whoever has it takes their place, so send it only to them.";
  tell(`A new link for ${id}`, [make("p", {}, text), copyable(link)]);
}

/** @param {string} id */
function confirmWithdrawal(id) {
  const withdraw = async () => {
    /** @type {{lines: string[]}} */
    const { lines } = await (await post("withdraw", { id })).json();
    tell(
      `${id} is withdrawn`,
      lines.map((line) => words("p", "", line)),
    );
  };
  const recruited = status?.people.find((person) => person.id === id)?.recruiter_id;
  const text =
    "This deletes their play, their answers, their recruiter's id and their bonus, so pay them first. " +
    "It cannot be undone. " +
    "If they played with another person, that partner's play is deleted too.";
  tell(
    `Withdraw ${id}?`,
    [recruited && make("p", {}, "Recruiter's id: ", make("bdi", {}, recruited)), make("p", {}, text)],
    button("Withdraw and delete", (event) => attempt(event, withdraw), { look: "danger" }),
  );
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 * @param {HTMLElement} [confirm] A button that does what the dialog warns of.
 */
function tell(title, content, confirm) {
  const close = button(confirm ? "Cancel" : "Close", () => dialog.close());
  const actions = make("div", { class: "actions" }, close, confirm);
  fill(dialog, make("div", { class: "sheet" }, make("h2", { id: "dialog-title" }, title), ...content, actions));
  if (!dialog.open) dialog.showModal();
  close.focus();
}

/**
 * Do what a button is for, once at a time, and say why if it fails.
 * @param {Event} click
 * @param {() => unknown} act
 */
async function attempt(click, act) {
  const pressed = /** @type {HTMLElement} */ (click.currentTarget);
  if (pressed.ariaDisabled) return;
  pressed.ariaDisabled = "true";
  try {
    await act();
  } catch (error) {
    tell("That did not work", [make("p", {}, reasonFor(error))]);
  }
  await refresh();
  pressed.ariaDisabled = null;
}

/** @param {unknown} error */
function reasonFor(error) {
  return error instanceof Error ? error.message : String(error);
}

function start() {
  takeTokenFromAddress();
  refresh();
}

byId("pause").addEventListener("click", (event) => attempt(event, () => post("pause", { paused: !status?.paused })));
byId("export").addEventListener("click", (event) => attempt(event, () => download("export.csv")));
byId("bonus").addEventListener("click", (event) => attempt(event, () => download("bonus.csv")));
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(token.value);
  token.value = "";
  refresh();
});
filter.addEventListener("input", () => showPeople(status?.people ?? []));
addEventListener("hashchange", start);
start();
