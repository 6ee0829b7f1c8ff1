/** A turn's form: its fields, its keys, and the button that confirms it. */

import { button, make, write } from "./dom.js";
import { NumberField, PickField } from "./fields.js";

/** @import {Answer, Form} from "./wire.js" */
/** @import {ViewPane} from "./view.js" */
/** @typedef {PickField | NumberField} Field */

export class TurnForm {
  /** @type {Field[]} */
  #fields;
  /** @type {Field | undefined} It hears digits, and Left and Right. */
  #active;
  #confirm = button("", (event) => this.#submit(event), { key: "return", look: "primary confirm" });
  #hint = make("p", { class: "hint", dir: "auto", "aria-live": "polite" });
  #entries;
  #pane;
  #help;
  #answer;

  /**
   * @param {Form} form
   * @param {ViewPane} pane
   * @param {string} help What is shown while no picked option has a hint.
   * @param {Answer} answer
   */
  constructor(form, pane, help, answer) {
    this.#entries = form.entries;
    this.#pane = pane;
    this.#help = help;
    this.#answer = answer;
    this.#fields = form.fields.map((spec, at) => {
      const changed = () => this.#changed(this.#fields[at]);
      const id = `field-${at}`;
      return spec.kind === "pick" ? new PickField(spec, id, pane, changed) : new NumberField(spec, id, changed);
    });
    [this.#active] = this.#below;
    pane.onPick = (name) => {
      for (const field of this.#inView) {
        const index = field.spec.options.findIndex((option) => option.label === name);
        if (index >= 0) field.set(index);
      }
    };
    const shown = this.#fields.flatMap((field) => field.element ?? []);
    const look = shown.length > 1 ? "form several" : "form";
    this.element = make("form", { class: look, "aria-labelledby": "prompt" }, ...shown, this.#confirm, this.#hint);
    this.element.addEventListener("submit", (event) => event.preventDefault());
    this.#update();
  }

  /**
   * @param {string} key
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether it had a use for the key.
   */
  press(key, event) {
    if (key === "return") {
      this.#submit(event);
      return true;
    }
    for (const field of this.#picks) {
      const index = field.spec.options.findIndex((option) => option.keys.includes(key));
      if (index >= 0) return this.#pick(field, index);
    }
    const focused = this.#below.find((field) => field.element?.contains(document.activeElement));
    const inABox = event.target instanceof HTMLInputElement && event.target.type === "text";
    if (key === "up" || key === "down") {
      const field = this.#inView[0] ?? focused ?? this.#active;
      return this.#move(field, (key === "up") === field instanceof NumberField ? 1 : -1);
    }
    if (inABox || (focused instanceof NumberField && focused.value === null && key.length > 1)) return false;
    if (key === "left" || key === "right") return this.#move(focused ?? this.#active, key === "right" ? 1 : -1);
    return /^(\d|backspace)$/.test(key) && this.#type(key);
  }

  get #picks() {
    return this.#fields.filter((field) => field instanceof PickField);
  }

  get #inView() {
    return this.#picks.filter((field) => field.spec.in_view);
  }

  get #below() {
    return this.#fields.filter((field) => !(field instanceof PickField && field.spec.in_view));
  }

  /** The entry that the values complete, if any. */
  get #entry() {
    return this.#entries.find(({ values }) =>
      values.every((needed, at) => needed === null || needed === this.#fields[at].value),
    );
  }

  /**
   * @param {PickField} field
   * @param {number} index
   */
  #pick(field, index) {
    field.set(index);
    field.focus();
    return true;
  }

  /**
   * @param {Field | undefined} field
   * @param {number} by
   */
  #move(field, by) {
    field?.move(by);
    field?.focus();
    return field !== undefined;
  }

  /**
   * Options that have keys of their own leave the digits to a number.
   * @param {string} key
   */
  #type(key) {
    const active = this.#active;
    if (active instanceof PickField && active.withDigit(key) >= 0) return this.#pick(active, active.withDigit(key));
    const number = [active, ...this.#fields].find((field) => field instanceof NumberField);
    number?.type(key);
    return number !== undefined;
  }

  /** @param {Field} field */
  #changed(field) {
    if (this.#below.includes(field)) {
      this.#active = (field instanceof PickField && this.#below.find((one) => one.value === null)) || field;
    }
    if (this.#inView.length > 0) this.#pane.showPicked(this.#inView.flatMap((one) => one.option?.label ?? []));
    this.#update();
  }

  #update() {
    const entry = this.#entry;
    const request = this.#fields.find((field) => field.request)?.request ?? "Not possible";
    this.#confirm.disabled = !entry;
    write(this.#confirm.lastElementChild ?? this.#confirm, entry?.label ?? request);
    const hint = this.#picks.flatMap((field) => field.option?.hint || []).join(" ");
    write(this.#hint, hint || this.#help);
    this.#hint.classList.toggle("keys", !hint);
  }

  /** @param {Event} event */
  #submit(event) {
    const entry = this.#entry;
    if (entry) this.#answer(entry.action, event);
  }
}
