// Painting the marks that web/pictures_recording.py lists. Lengths are in the pixels of the picture's stage.

/**
 * @typedef {[kind: "f", colour: string]} Fill
 * @typedef {[kind: "p", x: number, y: number, width: number, height: number, colour: string, radius: number,
 *   shownWidth?: number]} Panel
 * @typedef {[kind: "t", x: number, middle: number, words: string, size: number, colour: string, align: number,
 *   room: number]} Lettering
 * @typedef {[kind: "s", x: number, y: number, width: number, height: number, name: string]} Sprite
 * @typedef {[kind: "g", x: number, y: number, side: number, names: string[], rows: string[]]} Paving
 * @typedef {Fill | Panel | Lettering | Sprite | Paving} Mark
 * @typedef {(name: string) => HTMLImageElement | undefined} FindSprite
 */

// These faces have the widths of the window's font. The browser finds others for the letters that they lack.
const FACES = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const EM = 0.6875; // of the drawing kit's size
const BASELINE = 0.255; // below the middle of a line, in ems
const FIRST_LETTER = "A".charCodeAt(0);

/**
 * The names of the sprites that a mark needs.
 * @param {Mark} mark
 */
export function spritesOf(mark) {
  if (mark[0] === "s") return [mark[5]];
  return mark[0] === "g" ? mark[4] : [];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Mark} mark
 * @param {FindSprite} find
 */
export function paintMark(pen, mark, find) {
  switch (mark[0]) {
    case "f":
      return fill(pen, mark);
    case "p":
      return panel(pen, mark);
    case "t":
      return write(pen, mark);
    case "s":
      return stamp(pen, mark, find);
    case "g":
      return pave(pen, mark, find);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Fill} mark
 */
function fill(pen, [, colour]) {
  pen.save();
  pen.resetTransform();
  pen.fillStyle = colour;
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Panel} mark
 */
function panel(pen, [, x, y, width, height, colour, radius, shownWidth]) {
  pen.save();
  if (shownWidth !== undefined) {
    pen.beginPath();
    pen.rect(x, y, shownWidth, height);
    pen.clip();
  }
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, Math.max(radius, 0));
  pen.fill();
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lettering} mark
 */
function write(pen, [, x, middle, words, size, colour, align, room]) {
  let em = EM * size;
  pen.font = `bold ${em}px ${FACES}`;
  let width = pen.measureText(words).width;
  if (room && width > room) {
    em *= room / width;
    width = room;
    pen.font = `bold ${em}px ${FACES}`;
  }
  pen.fillStyle = colour;
  pen.textAlign = "left";
  pen.fillText(words, x - align * width, middle + BASELINE * em);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Sprite} mark
 * @param {FindSprite} find
 */
function stamp(pen, [, x, y, width, height, name], find) {
  const image = find(name);
  if (image) pen.drawImage(image, x, y, width, height);
}

/**
 * Tiles end on whole pixels of the display, or seams would show between them.
 * @param {CanvasRenderingContext2D} pen
 * @param {Paving} mark
 * @param {FindSprite} find
 */
function pave(pen, [, left, top, side, names, rows], find) {
  const { a: across, d: down, e: shiftX, f: shiftY } = pen.getTransform();
  const edgeX = (/** @type {number} */ column) => Math.round((left + column * side) * across + shiftX);
  const edgeY = (/** @type {number} */ row) => Math.round((top + row * side) * down + shiftY);
  pen.save();
  pen.resetTransform();
  for (const [row, letters] of rows.entries()) {
    for (let column = 0; column < letters.length; column++) {
      const image = find(names[letters.charCodeAt(column) - FIRST_LETTER] ?? "");
      const [x, y] = [edgeX(column), edgeY(row)];
      if (image) pen.drawImage(image, x, y, edgeX(column + 1) - x, edgeY(row + 1) - y);
    }
  }
  pen.restore();
}
