// A window on one view of the figure. It scrolls and zooms by itself, and never leaves its cells.

import { AXIS_FONT, LETTER, SMALLEST, areaOf, blank, outline, paintAxes, paintColors, paintDetails, within } from "./paint.js";

/** @import { Pane } from "./pane.js" */
/** @import { Frame, Scene } from "./paint.js" */

/** Zoom is measured as the size of font that a cell has room for. */
export const [READABLE, COMFORTABLE, LARGEST] = [7.5, 12, 32];
/** The height of a view's heading, and of the numbers above its cells. */
const [HEADING, NUMBERS] = [30, 17];

export const clamp = (/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) => Math.max(low, Math.min(high, value));

/**
 * The first element under `parent` that `selector` picks.
 * @param {string} selector
 * @param {ParentNode} parent
 */
export function pick(selector, parent = document) {
  return /** @type {HTMLInputElement & HTMLCanvasElement & HTMLTemplateElement & HTMLSelectElement} */ (parent.querySelector(selector));
}

export class View {
  /** @param {Pane[]} panes its panels */
  constructor(panes) {
    this.panes = panes;
    this.pane = panes.find((pane) => pane.framed.length) ?? panes[0];
    this.element = /** @type {HTMLElement} */ (pick("section", pick("#view").content).cloneNode(true));
    this.picture = pick(".picture", this.element);
    this.overlay = pick(".overlay", this.element);
    this.panels = pick("select", this.element);
    this.panels.append(...panes.map((pane) => new Option(`(_,_,${pane.data.panel})` + (pane.framed.length ? " •" : ""))));
    this.panels.hidden = panes.length === 1;
    const { rows, columns, data } = this.pane;
    Object.assign(pick("h2", this.element), { textContent: panes.length > 1 ? data.view : data.title, title: data.title });
    pick("small", this.element).textContent = [rows.name && `${rows.name} ↓`, `${columns.name} →`].join("  ");
    this.overlay.ariaLabel = data.title;
    this.widest = clamp(Math.max(...panes.map((pane) => pane.data.widest)), 2, 28);
    this.margin = Math.round(10 + Math.max(rows.widest, data.ruler.length ? 4 : 1) * LETTER * AXIS_FONT);
    /** The zoom, or 0 for the whole pane; and the row and column at the top left, in cells. */
    this.state = { zoom: 0, row: 0, column: 0 };
    /** Whether the zoom is still the page's own choice. */
    this.isUntouched = true;
    this.isStale = true;
    this.show(this.pane);
  }

  /** @param {Pane} pane */
  show(pane) {
    this.isStale ||= pane !== this.pane;
    this.pane = pane;
    this.panels.selectedIndex = this.panes.indexOf(pane);
  }

  /** What the axes and the heading take, across and down. */
  get trim() {
    return [this.margin + 14, HEADING + NUMBERS + (this.pane.data.ruler.length ? 22 : 8)];
  }

  /** The size of a cell at zoom 1, with its text on one line or on two. @param {boolean} isBroken */
  unit(isBroken) {
    const { data, columns } = this.pane;
    const across = Math.min((isBroken && data.widestLine) || this.widest, this.widest) * LETTER + 0.5;
    // A lane has its row to itself, so its text can stand beside its cell.
    return [data.lanes.length ? Math.min(across, 16 / columns.count) : across, isBroken ? 2.3 : data.lanes.length ? 1.1 : 1.25];
  }

  /** The zoom at which the whole pane fits an element of this size. @param {number} width @param {number} height */
  fit(width = this.element.clientWidth, height = this.element.clientHeight) {
    const room = [width, height].map((side, axis) => Math.max(20, side - this.trim[axis]));
    const whole = [room[0] / this.pane.columns.count, room[1] / this.pane.rows.count];
    const [one, two] = [false, true].map((isBroken) => Math.min(...this.unit(isBroken).map((side, axis) => whole[axis] / side)));
    const isBroken = this.pane.data.widestLine !== null && one < COMFORTABLE && two > one;
    return { room, whole, isBroken, zoom: isBroken ? two : one };
  }

  /** Where the cells are now. Working it out also brings the view back onto them. @returns {Frame & {size: number, isBroken: boolean, isCropped: boolean}} */
  frame() {
    const { room, whole, isBroken, zoom } = this.fit();
    const [unit, { rows, columns }] = [this.unit(isBroken), this.pane];
    // A cell fills its share of the room, but a small tile does not become a wall of colour.
    const most = [Math.max(64, unit[0] * 20), 48];
    const [across, down] = unit.map((side, axis) => Math.max(Math.min(whole[axis], most[axis]), this.state.zoom > zoom ? side * this.state.zoom : 0));
    const [width, height] = [Math.min(room[0], across * columns.count), Math.min(room[1], down * rows.count)];
    this.state.column = clamp(this.state.column, 0, columns.count - width / across);
    this.state.row = clamp(this.state.row, 0, rows.count - height / down);
    return {
      left: this.margin, top: NUMBERS, width, height, across, down, isBroken,
      x: this.margin - this.state.column * across,
      y: NUMBERS - this.state.row * down,
      size: Math.min(across / unit[0], down / unit[1], this.state.zoom > zoom ? Math.max(zoom, this.state.zoom * 0.85) : 14),
      isCropped: across * columns.count > width + 1 || down * rows.count > height + 1,
    };
  }

  /** Chooses the zoom to start at: the whole pane, unless a part with its labels would tell more. */
  open() {
    const { marks, framed, data } = this.pane;
    const isSmall = marks.length <= (framed.length > 1 ? 1 << 11 : 1 << 14) || framed.length === 1;
    this.state.zoom = this.fit().zoom < READABLE && isSmall && !data.lanes.length ? COMFORTABLE : 0;
    if (framed.length) this.reveal(framed[0]);
  }

  /** The cell at a point of the canvas, if any is there. @param {number} x @param {number} y */
  cellAt(x, y) {
    const frame = this.frame();
    if (x < frame.left || y < frame.top || x >= frame.left + frame.width || y >= frame.top + frame.height) return null;
    return Math.floor((y - frame.y) / frame.down) * this.pane.columns.count + Math.floor((x - frame.x) / frame.across);
  }

  /** Moves the cells by so many pixels. @param {number} right @param {number} down */
  pan(right, down) {
    const frame = this.frame();
    this.state.column -= right / frame.across;
    this.state.row -= down / frame.down;
    this.isStale = true;
  }

  /** Zooms by a factor, or with 0 to the whole pane, keeping still what is at a point. @param {number} factor @param {number[] | null} point */
  zoomBy(factor, point = null) {
    const [before, least] = [this.frame(), this.fit().zoom];
    const [x, y] = point ?? [before.left + before.width / 2, before.top + before.height / 2];
    const zoom = Math.min(LARGEST, Math.max(this.state.zoom, least) * factor);
    this.state.zoom = zoom > least * 1.01 ? zoom : 0;
    this.isUntouched = false;
    const after = this.frame();
    this.pan(x - after.x - ((x - before.x) / before.across) * after.across, y - after.y - ((y - before.y) / before.down) * after.down);
  }

  /** Zooms in until labels can be read. */
  magnify() {
    if (this.frame().size < SMALLEST) this.zoomBy(COMFORTABLE / Math.max(this.state.zoom, this.fit().zoom));
  }

  /** Scrolls a cell into sight: to the edge if it is near, and otherwise to the middle. @param {number} cell */
  reveal(cell) {
    const frame = this.frame();
    const [x, y, across, down] = areaOf(frame, this.pane, cell);
    const shift = (/** @type {number} */ start, /** @type {number} */ size, /** @type {number} */ room) => {
      const least = Math.max(0, -start) + Math.min(0, room - start - size);
      return Math.abs(least) > 2 * size ? (room - size) / 2 - start : least;
    };
    const [right, lower] = [shift(x - frame.left, across, frame.width), shift(y - frame.top, down, frame.height)];
    if (Math.hypot(right, lower) > 0.5) this.pan(right, lower);
  }

  /** Draws the cells if they have changed, and over them each list of cells in its colour. @param {Scene} scene @param {[number[], string][]} outlines */
  draw(scene, outlines) {
    const frame = this.frame();
    if (this.isStale) {
      const pen = blank(this.picture);
      paintColors(pen, frame, scene);
      within(pen, frame, () => paintDetails(pen, frame, scene, frame));
      paintAxes(pen, frame, scene);
      this.isStale = false;
    }
    const pen = blank(this.overlay);
    within(pen, frame, () => outlines.forEach(([cells, color]) => outline(pen, frame, scene, cells, color)));
  }

  /** Draws the whole pane small, with a frame round the part that is in sight. @param {HTMLCanvasElement} canvas @param {Scene} scene */
  drawOverview(canvas, scene) {
    const [own, pen, width, height] = [this.frame(), blank(canvas), canvas.clientWidth, canvas.clientHeight];
    const [across, down] = [width / this.pane.columns.count, height / this.pane.rows.count];
    paintColors(pen, { left: 0, top: 0, x: 0, y: 0, width, height, across, down }, scene);
    const part = new Path2D();
    part.rect(this.state.column * across, this.state.row * down, Math.max(4, (own.width / own.across) * across), Math.max(4, (own.height / own.down) * down));
    Object.assign(pen, { strokeStyle: scene.theme.paper, lineWidth: 5 }).stroke(part);
    Object.assign(pen, { strokeStyle: scene.theme.ink, lineWidth: 2 }).stroke(part);
  }

  /** Puts in the middle the place at these fractions of the pane. With null, that axis stays. @param {number | null} across @param {number | null} down */
  centre(across, down) {
    const frame = this.frame();
    if (across !== null) this.state.column = across * this.pane.columns.count - frame.width / frame.across / 2;
    if (down !== null) this.state.row = down * this.pane.rows.count - frame.height / frame.down / 2;
    this.isStale = true;
  }
}
