/** An inbox: a list of messages, and the open one. Every part of an email is a text node, and nothing else. */

import { make, words } from "./dom.js";

/** @import {Email, Mailbox} from "./wire.js" */

/**
 * @param {Mailbox} mailbox
 * @param {HTMLElement | false} cards What stands beside the open email.
 */
export function inbox({ opened, earlier }, cards) {
  const rows = [opened, ...earlier].map((message, place) => row(message, place === 0));
  const list = make("div", { class: "folder" }, make("h3", {}, "Inbox"), make("ol", {}, ...rows));
  const letter = make(
    "article",
    { class: "letter", "aria-label": "The open email" },
    words("h3", "", opened.subject),
    make("p", { class: "from" }, "From: ", make("bdi", {}, opened.sender)),
    words("p", "message", opened.body),
  );
  return make("div", { class: "mailbox" }, list, letter, cards);
}

/** @param {Mailbox} mailbox */
export function spokenEmail({ opened }) {
  return `From ${opened.sender}. Subject: ${opened.subject}. ${opened.body}`;
}

/**
 * @param {Email} message
 * @param {boolean} isOpen
 */
function row({ sender, subject, note }, isOpen) {
  const lines = [words("span", "", sender), words("b", "", subject), note && words("small", "", note)];
  return make("li", { "aria-current": isOpen && "true" }, ...lines);
}
