// Draws cells, marks and axes on a canvas.

import { range } from "./columns.js";
import { FADED, OVERHANG, PICKED, SHARED, UNUSED } from "./pane.js";

/** @import { Pane } from "./pane.js" */
/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {Record<"paper" | "ink" | "faint" | "neutral" | "picked" | "shared" | "cursor" | "rival" | "font", string> & {palette: string[]}} Theme */
/**
 * Where cells are drawn: the room for them, the corner of the first, and the size of each.
 * @typedef {{left: number, top: number, width: number, height: number, x: number, y: number, across: number, down: number}} Frame
 */
/**
 * How a pane looks for now. With `lit`, every cell outside it is pale.
 * @typedef {{pane: Pane, colors: Float64Array, lit: Set<number> | null, theme: Theme}} Scene
 */

/** The width of a letter, for a font of size 1. */
export const LETTER = 0.602;
export const AXIS_FONT = 11;
/** Smaller text cannot be read, and smaller cells have no room for a frame. */
export const SMALLEST = 6.5;

/** Clears a canvas, and gives it as many pixels as the screen has there. @param {HTMLCanvasElement} canvas */
export function blank(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
}

/** Does some drawing that must stay off the axes. @param {Pen} pen @param {Frame} frame @param {() => void} draw */
export function within(pen, { left, top, width, height }, draw) {
  pen.save();
  pen.clip(new Path2D(`M${left - 1} ${top - 1}h${width + 2}v${height + 2}h${-width - 2}z`));
  draw();
  pen.restore();
}

/** `color` thinned with `paper`, as a pixel. @param {string} color @param {string} paper @param {number} share */
function pixel(color, paper, share) {
  const part = (/** @type {string} */ hex, /** @type {number} */ at) => parseInt(hex.slice(at, at + 2), 16);
  return [5, 3, 1].reduce((bits, at) => (bits << 8) | Math.round(part(color, at) * share + part(paper, at) * (1 - share)), 0xff);
}

/** @param {Scene} scene @param {number} cell */
const isPale = ({ pane, lit }, cell) => (lit ? !lit.has(cell) : pane.marks[cell] === FADED || pane.marks[cell] === OVERHANG);

/** Whether cells are drawn one by one. Lanes are few, and their colours must not give way to their marks. */
const hasRoom = (/** @type {Frame} */ frame, /** @type {Pane} */ pane) => Math.min(frame.across, frame.down) >= SMALLEST || pane.data.lanes.length > 0;

/** The rows or columns that can be seen, at every `step`. @param {number} hidden @param {number} room @param {number} size @param {number} count */
function visible(hidden, room, size, count, step = 1) {
  const [first, end] = [Math.max(0, Math.floor(hidden / size)), Math.min(count, Math.ceil((hidden + room) / size))];
  return range(Math.ceil(first / step), Math.ceil(end / step)).map((k) => k * step);
}
const rowsIn = (/** @type {Frame} */ f, /** @type {Pane} */ pane, step = 1) => visible(f.top - f.y, f.height, f.down, pane.rows.count, step);
const columnsIn = (/** @type {Frame} */ f, /** @type {Pane} */ pane, step = 1) => visible(f.left - f.x, f.width, f.across, pane.columns.count, step);

/** A cell's rectangle, grown to a side of at least `least`. @param {Frame} frame @param {Pane} pane @param {number} cell @returns {[number, number, number, number]} */
export function areaOf({ x, y, across, down }, pane, cell, least = 0) {
  const [width, height] = [Math.max(across, least), Math.max(down, least)];
  const [row, column] = [Math.floor(cell / pane.columns.count), cell % pane.columns.count];
  return [x + (column + 0.5) * across - width / 2, y + (row + 0.5) * down - height / 2, width, height];
}

/** Colours pixel by pixel, so that the work does not grow with the cells. @param {Pen} pen @param {Frame} frame @param {Scene} scene */
export function paintColors(pen, frame, scene) {
  const { pane, colors, lit, theme } = scene;
  const [width, height] = [frame.width, frame.height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  const image = new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer);
  const inks = [1, 0.2].map((share) => [...theme.palette, theme.neutral].map((color) => pixel(color, theme.paper, share)));
  const under = (/** @type {number} */ at, /** @type {number} */ hidden, /** @type {number} */ size, /** @type {number} */ count) =>
    // Where a pixel spans several cells, it samples an irregular one, or a pattern could look like one colour.
    Math.min(count - 1, Math.floor(((at + (size < 1 ? (at * 0.618) % 1 : 0.5)) / devicePixelRatio + hidden) / size));
  const marked = (/** @type {number} */ share) => [theme.shared, theme.picked].map((color) => pixel(color, theme.paper, share));
  const [isTiny, solid, tint] = [!hasRoom(frame, pane), marked(1), marked(pane.framed.length > 1024 ? 0.4 : 1)];
  const columns = range(0, width).map((x) => under(x, frame.left - frame.x, frame.across, pane.columns.count));
  for (let y = 0, before = -1; y < height; y++) {
    const row = under(y, frame.top - frame.y, frame.down, pane.rows.count);
    if (row === before) pixels.copyWithin(y * width, (y - 1) * width, y * width);
    for (let x = 0; x < width && row !== before; x++) {
      const cell = row * pane.columns.count + columns[x];
      const mark = pane.marks[cell];
      pixels[y * width + x] = isTiny && mark >= SHARED ? solid[mark - SHARED] : inks[Number(mark === UNUSED || isPale(scene, cell))][colors[cell]];
    }
    before = row;
  }
  // Sampling would miss a marked cell that is smaller than a pixel, so each gets a dot of its own.
  // Where there are many, the dots are pale, so that the pattern of the marks still shows.
  const dot = (/** @type {number} */ cell, /** @type {number} */ ink) => {
    const [x, y, across, down] = areaOf(frame, pane, cell, 2);
    const [left, right] = [x, x + across].map((at) => Math.max(0, Math.min(width, Math.round((at - frame.left) * devicePixelRatio))));
    const [top, bottom] = [y, y + down].map((at) => Math.max(0, Math.min(height, Math.round((at - frame.top) * devicePixelRatio))));
    for (let row = top; row < bottom; row++) {
      for (let at = row * width + left; at < row * width + right; at++) if (!solid.includes(pixels[at])) pixels[at] = ink;
    }
  };
  if (isTiny) {
    for (const cell of pane.framed) dot(cell, tint[pane.marks[cell] - SHARED]);
    for (const cell of lit ?? []) dot(cell, pixel(theme.ink, theme.ink, 1));
  }
  pen.putImageData(image, Math.round(frame.left * devicePixelRatio), Math.round(frame.top * devicePixelRatio));
}

/** Frames cells, with a halo that sets the frame off from any colour. @param {Pen} pen @param {Frame} frame @param {Scene} scene @param {number[]} cells @param {string} color */
export function outline(pen, frame, { pane, theme }, cells, color) {
  const path = new Path2D();
  for (const [x, y, width, height] of cells.map((cell) => areaOf(frame, pane, cell, cells.length > 16 ? 1 : 7))) {
    const gap = cells.length > 1 ? 0 : 1;
    path.rect(x - gap, y - gap, width + 2 * gap, height + 2 * gap);
  }
  // Heavy frames round many small cells would cover their texts.
  const isLight = cells.length > 1 && frame.down >= SMALLEST && frame.down < 16;
  if (!isLight) Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 4 }).stroke(path);
  Object.assign(pen, { strokeStyle: color, lineWidth: isLight ? 1.4 : 2.2 }).stroke(path);
}

/** The lines, marks and texts of the cells, as far as they have room. @param {Pen} pen @param {Frame} frame @param {Scene} scene @param {{size: number, isBroken: boolean}} font */
export function paintDetails(pen, frame, scene, { size, isBroken }) {
  const { pane, colors, lit, theme } = scene;
  const lines = (/** @type {Iterable<number>} */ rows, /** @type {Iterable<number>} */ columns, /** @type {string} */ strokeStyle) => {
    const path = new Path2D();
    for (const row of rows) path.rect(frame.left, Math.round(frame.y + row * frame.down), frame.width, 0);
    for (const column of columns) path.rect(Math.round(frame.x + column * frame.across), frame.top, 0, frame.height);
    Object.assign(pen, { strokeStyle, lineWidth: 0.8 }).stroke(path);
  };
  if (!hasRoom(frame, pane)) return outline(pen, frame, scene, pane.framed.length > 16 ? [] : pane.framed, theme.picked);

  const [rows, columns] = [rowsIn(frame, pane), columnsIn(frame, pane)];
  lines(rows, columns, theme.paper);
  lines(pane.rows.blocks, pane.columns.blocks, theme.faint);
  pen.font = `${size}px ${theme.font}`;
  for (const cell of rows.flatMap((row) => columns.map((column) => row * pane.columns.count + column))) {
    const [[x, y, width, height], mark] = [areaOf(frame, pane, cell), pane.marks[cell]];
    pen.strokeStyle = pen.fillStyle = mark === SHARED ? theme.shared : mark === PICKED ? theme.picked : lit?.has(cell) ? theme.ink : theme.faint;
    pen.lineWidth = mark === OVERHANG ? 0.5 : height < 12 ? 1 : 1.6;
    const isBareLane = pane.data.lanes.length > 0 && pane.snap(cell) === cell && colors[cell] === theme.palette.length;
    if (mark >= SHARED || lit?.has(cell) || isBareLane) pen.strokeRect(x + 0.8, y + 0.8, width - 1.6, height - 1.6);
    if (mark === UNUSED) pen.fillRect(x + width / 2 - 1, y + height / 2 - 1, 2, 2);
    if (mark === OVERHANG) pen.stroke(new Path2D(`M${x} ${y + height}L${x + width} ${y}`));
    if (size < SMALLEST) continue;
    const text = pane.text(cell);
    if (pane.data.lanes.length && text.length * LETTER * size > width) {
      const reach = (width + text.length * LETTER * size) / 2 + 3;
      pen.fillStyle = theme.ink;
      pen.fillText(text, x + width / 2 + (x < frame.left + frame.width / 2 ? reach : -reach), y + height / 2 + 0.5);
      continue;
    }
    const parts = isBroken ? text.split(/ (?=\S*$)/) : [text];
    pen.fillStyle = isPale(scene, cell) ? theme.faint : colors[cell] < theme.palette.length ? "#000" : theme.ink;
    parts.forEach((part, line) => pen.fillText(part, x + width / 2, y + height / 2 + (line - (parts.length - 1) / 2) * size * 1.05 + 0.5, width - 2));
  }
}

/** The numbers and names round the edge, which stay there wherever the cells go. @param {Pen} pen @param {Frame} frame @param {Scene} scene */
export function paintAxes(pen, frame, { pane, theme }) {
  const { left, top, width, height } = frame;
  const { ruler } = pane.data;
  Object.assign(pen, { strokeStyle: theme.faint, fillStyle: theme.faint, lineWidth: 1, font: `${AXIS_FONT}px ${theme.font}` });
  pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
  // Bars along two edges show that there is more, and which part this is.
  const [across, down] = [width / (frame.across * pane.columns.count), height / (frame.down * pane.rows.count)];
  if (across < 0.999) pen.fillRect(left + (left - frame.x) * across, top + height + 2, Math.max(6, width * across), 3);
  if (down < 0.999) pen.fillRect(left + width + 3, top + (top - frame.y) * down, 3, Math.max(6, height * down));
  const every = (/** @type {number} */ ratio) => 2 ** Math.max(0, Math.ceil(Math.log2(ratio)));
  const letters = Math.max(pane.columns.widest, ruler.at(-1)?.length ?? 0);
  const step = every(((letters + 1) * LETTER * AXIS_FONT) / frame.across);
  // Ticks that are whole rows of banks apart would all name the same bank.
  const isRulerLost = step > 1 && ruler.length > step && ruler.every((bank, column) => column % step > 0 || bank === ruler[0]);
  for (const column of columnsIn(frame, pane, step)) {
    const x = frame.x + (column + 0.5) * frame.across;
    if (x < left || x > left + width) continue;
    pen.fillText(pane.columns.label(column), x, top - 8);
    pen.fillText(isRulerLost ? "" : (ruler[column] ?? ""), x, top + height + 13);
  }
  if (isRulerLost) pen.fillText("0-31 in every 128 bytes", left + width / 2, top + height + 13);
  pen.textAlign = "right";
  for (const row of rowsIn(frame, pane, every(AXIS_FONT / frame.down))) {
    const y = frame.y + (row + 0.5) * frame.down;
    if (y >= top && y <= top + height) pen.fillText(pane.rows.label(row), left - 5, y);
  }
  if (ruler.length) pen.fillText("bank", left - 5, top + height + 13);
}
