/** Instructions and other texts: headings, paragraphs, lists and pictures. */

import { make } from "./dom.js";
import { Picture } from "./picture.js";

/** @import {Block, Span} from "./wire.js" */

const HEADINGS = /** @type {const} */ (["h1", "h2", "h3", "h4", "h5", "h6"]);

export class Prose {
  element = make("div", { class: "prose" });
  /** @type {Picture[]} */
  #pictures = [];
  /** @type {HTMLElement[]} The lists that are open, from the outermost. */
  #lists = [];

  /**
   * @param {Block[]} blocks
   * @param {number} under The level of the heading above the text.
   */
  constructor(blocks, under = 1) {
    const top = Math.min(...blocks.filter((block) => block.kind === "heading").map((block) => block.level));
    for (const block of blocks) {
      if (block.kind === "item") {
        this.#addItem(block);
        continue;
      }
      this.#lists = [];
      if (block.picture) {
        const picture = new Picture();
        this.#pictures.push(picture);
        this.element.append(make("figure", {}, picture.element));
        picture.show(block.picture);
      } else {
        const tag = block.kind === "heading" ? HEADINGS[Math.min(under + block.level - top, 5)] : "p";
        this.element.append(make(tag, { dir: "auto" }, ...block.spans.map(inline)));
      }
    }
  }

  close() {
    for (const picture of this.#pictures) picture.close();
  }

  /** @param {Block} block */
  #addItem(block) {
    const tag = block.marker ? "ol" : "ul";
    const depth = Math.min(block.level, this.#lists.length);
    let list = this.#lists[depth];
    if (list?.localName !== tag) {
      list = make(tag, { dir: "auto" });
      (this.#lists[depth - 1]?.lastElementChild ?? this.element).append(list);
    }
    this.#lists = [...this.#lists.slice(0, depth), list];
    list.append(make("li", { value: /\d+/.exec(block.marker)?.[0] }, ...block.spans.map(inline)));
  }
}

/** @param {Span} span */
function inline(span) {
  /** @type {Node | string} */
  let node = span.text;
  if (span.code) node = make("code", {}, node);
  if (span.italic) node = make("em", {}, node);
  if (span.bold) node = make("strong", {}, node);
  if (!/^(https?|mailto):/i.test(span.link)) return node;
  return make("a", { href: span.link, target: "_blank", rel: "noopener noreferrer" }, node);
}
