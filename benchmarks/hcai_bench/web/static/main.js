/** The participant's page. The server decides what is shown; this page shows it, and reports what the person does. */

import { Attention, Stopwatch } from "./attention.js";
import { Banner } from "./banner.js";
import { Connection } from "./connection.js";
import { byId, write } from "./dom.js";
import { Guard } from "./guard.js";
import { HeldKeys } from "./held-keys.js";
import { isTheBrowsers, nameOf } from "./keys.js";
import { PauseDialog } from "./pause.js";
import { stoppedPage, waitingPage } from "./sheets.js";
import { Stage } from "./stage.js";

/** @import {Answer, Message, Screen, ScreenMessage} from "./wire.js" */
/** @import {Loss} from "./connection.js" */
/** @import {State} from "./attention.js" */

// For how many milliseconds a new screen ignores input. The window has the same guards.
const GUARD = 350;
const TURN_GUARD = 120;
const FINAL_GUARD = 1000; // when a clock runs out, keys are still being pressed
const QUICK_WAIT = 250; // a partner who answers within this needs no screen of their own

const stage = new Stage(byId("stage"), byId("announcer"));
const banner = new Banner(byId("banner"));
const guard = new Guard(stage.element);
const stopwatch = new Stopwatch();
const attention = new Attention(attend);
const connection = new Connection({ opened, received, lost });
const heldKeys = new HeldKeys((key, down) => connection.send({ type: "key", key, down }));
const pause = new PauseDialog(banner.element, paused);

let title = document.title;
/** @type {Screen | null} */
let shown = null;
/** @type {number | null} Of the last screen that this connection brought. */
let number = null;
let takesReply = false;
let putOff = 0;

function opened() {
  if (attention.state !== "active") connection.send({ type: "attention", state: attention.state });
}

/** @param {Message} message */
function received(message) {
  if (message.type === "screen") return arrive(message);
  if (message.type === "instructions") pause.pages = message.pages;
  if (message.type === "welcome") {
    title = message.title || title;
    document.title = title;
  }
  label();
}

/** @param {Loss} why */
function lost(why) {
  number = null;
  heldKeys.listenFor([]);
  setTakesReply(false);
  if (why === "retrying") return banner.show({ text: "Reconnecting…", seconds: null, blocking: false });
  const text = {
    replaced: ["The study is open in another tab", "It can be open in only one place at a time.", "Continue here"],
    no_cookies: [
      "Please allow cookies",
      "This study needs one cookie, to keep your place if the page is loaded again. Your browser has blocked it.",
      "Try again",
    ],
  }[why];
  const retry = why === "replaced" ? connect : () => location.reload();
  clearTimeout(putOff);
  shown = null;
  pause.close();
  banner.show(null);
  stage.put(stoppedPage(text[0], text[1], text[2], retry), why);
  stage.element.ariaBusy = "false";
  label();
}

function connect() {
  stage.put(waitingPage("Connecting…"), "connecting");
  connection.open();
}

/** @param {ScreenMessage} message */
function arrive({ screen, hold, number: next }) {
  banner.show(hold);
  if (next === number) return;
  const isShownAlready = number === null && JSON.stringify(screen) === JSON.stringify(shown);
  number = next;
  clearTimeout(putOff);
  heldKeys.listenFor(screen.kind === "real_time" ? screen.bindings.map(([key]) => key) : []);
  if (screen.kind === "waiting" && shown && shown.kind !== "real_time" && !isShownAlready) {
    setTakesReply(false);
    putOff = setTimeout(() => show(screen), QUICK_WAIT);
  } else if (isShownAlready) {
    ready(screen);
  } else {
    show(screen);
  }
}

/** @param {Screen} screen */
function show(screen) {
  const before = shown?.kind;
  shown = screen;
  stage.show(screen, answer);
  ready(screen);
  label();
  if (screen.kind === "real_time" && before === "real_time") return;
  guard.raise(before === "real_time" ? FINAL_GUARD : screen.kind === "turn" ? TURN_GUARD : GUARD);
  stopwatch.reset();
  if (!attention.away) stopwatch.run();
  const calls = screen.kind !== "waiting" && before && ["hidden", "blurred"].includes(attention.state);
  document.title = calls ? `● ${screen.kind === "exit" ? "Finished" : "Your turn"}: ${title}` : title;
  if (screen.kind === "exit") {
    connection.close();
    pause.close();
  }
}

/** @param {Screen} screen */
function ready(screen) {
  setTakesReply(!["waiting", "real_time", "exit"].includes(screen.kind) && number !== null);
  stage.element.ariaBusy = "false";
  stage.element.dataset.number = String(number);
}

/** @param {boolean} takes */
function setTakesReply(takes) {
  takesReply = takes;
  stage.element.ariaBusy = String(!takes);
}

/** Fill in the bar at the top. */
function label() {
  write(byId("where"), shown?.heading || title);
  write(byId("tally"), shown && shown.kind !== "exit" ? shown.tally : "");
  byId("pause").hidden = !shown || shown.kind === "exit" || !(pause.pages.length > 0 || shown.instructions);
}

/** @type {Answer} */
function answer(value, event) {
  if (!takesReply || (event instanceof KeyboardEvent && event.repeat)) return; // a held key never answers
  if (!connection.send({ type: "reply", screen: number, value, ms: stopwatch.read(event.timeStamp) })) return;
  guard.answered(event);
  setTakesReply(false);
}

/** @param {State} state */
function attend(state) {
  connection.send({ type: "attention", state });
  heldKeys.forget();
  if (attention.away) stopwatch.stop();
  else stopwatch.run();
  if (state === "active") document.title = title;
  document.body.dataset.attention = state;
}

/** @param {boolean} isPaused */
function paused(isPaused) {
  attention.setPaused(isPaused);
  if (isPaused) return;
  guard.raise(GUARD);
  stage.focus();
}

function openPause() {
  if (!byId("pause").hidden) pause.open(shown?.instructions ?? "");
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (!event.key || event.isComposing) return; // filling in a form from memory sends a key with no name
  if (event.key === "Escape") {
    event.preventDefault();
    if (!event.repeat) pause.isOpen ? pause.close() : openPause();
    return;
  }
  if (pause.isOpen) return;
  if (heldKeys.listening) return heldKeys.press(event);
  const key = nameOf(event);
  if (isTheBrowsers(event) || (event.target instanceof HTMLTextAreaElement && key !== "return")) return;
  if (!guard.isStray(event)) {
    if (stage.page?.press?.(key, event)) event.preventDefault();
  } else if (!/^(tab|f\d+)$/.test(key)) {
    event.preventDefault();
  }
}

byId("pause").addEventListener("click", openPause);
addEventListener("keydown", press);
connect();
