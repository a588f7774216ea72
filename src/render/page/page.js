// The state of the page: which cell is looked at, which thread is lit, and what follows from those.

import { arrange } from "./arrange.js";
import { MOST } from "./pane.js";
import { aboutEntry, aboutLane, aboutThread, say } from "./readout.js";
import { View, pick } from "./view.js";

/** @import { Pane } from "./pane.js" */
/** @import { Theme } from "./paint.js" */
/** @import { Line } from "./readout.js" */
/** @typedef {{view: View, cell: number}} Spot */
/** @typedef {{view: View, pane: Pane, entry: number}} Found */

/** How many of a cell's elements are looked for in the other views. */
const FOLLOWED = 256;

export class Page {
  /** @param {Pane[]} panes @param {string[]} palette */
  constructor(panes, palette) {
    const key = (/** @type {Pane} */ { data }) => (data.panel.length ? data.view : `${data.place}`);
    this.views = [...new Set(panes.map(key))].map((own) => new View(panes.filter((pane) => key(pane) === own)));
    this.palette = palette.map((hex) => `#${hex}`);
    this.theme = this.readTheme();
    /** The view that the keyboard and the overview belong to. */
    this.active = this.views[0];
    this.overviewed = /** @type {View | null} */ (null);
    this.spot = /** @type {Spot | null} */ (null);
    this.isPinned = false;
    /** The spot's elements in the other views; and for a lane, those of the lanes that it collides with. */
    this.partners = /** @type {Found[]} */ ([]);
    this.rivals = /** @type {Found[]} */ ([]);
    this.thread = /** @type {number | null} */ (null);
    this.held = /** @type {Map<Pane, ReturnType<Pane["heldBy"]>>} */ (new Map());
    this.problem = "";
    /** Whether the active view has the window to itself. */
    this.isAlone = false;
    pick("main").append(...this.views.map((view) => view.element));
    const names = new Set(panes.flatMap((pane) => pane.colorings.map((coloring) => coloring.name)));
    pick("#colors").append(...[...names].map((name) => new Option(name || "none", name)));
    pick("#colors-label").hidden = names.size < 2;
    pick("#thread-label").hidden = !panes.some((pane) => pane.holders);
    pick("#go-label").hidden = panes.every((pane) => pane.data.lanes.length);
    pick("h1").title = document.title;
    pick("#go").placeholder = panes.some((pane) => pane.facts.length) ? "3,5 or an offset" : "3,5";
    for (const view of this.views) pick(".alone", view.element).hidden = this.views.length === 1;
    this.recolor();
  }

  readTheme() {
    const style = getComputedStyle(document.body);
    const names = ["paper", "ink", "faint", "neutral", "picked", "shared", "cursor", "rival"];
    const colors = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
    return /** @type {Theme} */ ({ ...colors, font: style.getPropertyValue("--mono"), palette: this.palette });
  }

  /** The colouring that is chosen, or the pane's own if it has no such one. @param {Pane} pane */
  coloring(pane) {
    return pane.colorings.find(({ name }) => name === pick("#colors").value) ?? pane.colorings[0];
  }

  /** Takes up another colouring or theme. */
  recolor() {
    this.theme = this.readTheme();
    const inUse = this.views.flatMap((view) => view.panes.map((pane) => this.coloring(pane))).filter(({ labels }) => labels.some(Boolean));
    const legend = [...new Set(inUse.map(({ meaning }) => meaning))].flatMap((meaning) => [
      Object.assign(document.createElement("span"), { textContent: `${meaning}:` }),
      ...this.palette.flatMap((color, k) => {
        const label = inUse.find((it) => it.meaning === meaning && it.labels[k])?.labels[k];
        return label ? [Object.assign(document.createElement("b"), { textContent: label, style: `background: ${color}` })] : [];
      }),
    ]);
    pick("#legend").replaceChildren(...legend);
    for (const view of this.views) view.isStale = true;
  }

  /** Shares out the window afresh. */
  refit() {
    const shown = this.isAlone ? [this.active] : this.views;
    for (const view of this.views) {
      view.element.hidden = !shown.includes(view);
      pick(".alone", view.element).ariaPressed = String(this.isAlone);
    }
    arrange(shown, pick("main"));
    for (const view of shown) {
      if (view.isUntouched) view.open();
      view.isStale = true;
    }
    if (this.spot) this.look(this.spot);
  }

  /** @param {View} view */
  activate(view) {
    const isHidden = this.isAlone && view !== this.active;
    this.active = view;
    if (isHidden) this.refit();
  }

  /** Where the other views have these entries of `source`. @param {View} source @param {number[]} entries @returns {Found[]} */
  elsewhere(source, entries) {
    const indices = entries.slice(0, FOLLOWED).map((entry) => source.pane.indices().at(entry)).filter((index) => index >= 0);
    const isLinked = (/** @type {Pane} */ { data }) => data.tile === source.pane.data.tile && !(data.lanes.length && source.pane.data.lanes.length);
    return this.views.filter((view) => view !== source).flatMap((view) =>
      view.panes.filter(isLinked).flatMap((pane) => indices.flatMap((index) => pane.find(index)).map((entry) => ({ view, pane, entry }))));
  }

  /** Looks at a cell, and brings its elements into sight in the other views. @param {Spot | null} spot */
  look(spot, revealsOwn = true) {
    [this.spot, this.problem, this.partners, this.rivals] = [spot, "", [], []];
    if (!spot) return;
    const { view, view: { pane } } = spot;
    spot.cell = pane.snap(spot.cell);
    if (revealsOwn) view.reveal(spot.cell);
    this.partners = this.elsewhere(view, pane.entries(spot.cell));
    const rivals = this.rivalCells(spot).flatMap((cell) => pane.entries(cell));
    this.rivals = this.elsewhere(view, rivals);
    for (const other of this.views) {
      const first = this.partners.find((found) => found.view === other);
      if (!first) continue;
      other.show(first.pane);
      if (!other.element.hidden) other.reveal(first.pane.cellOf(first.entry));
    }
  }

  /** The cells of the lanes that the lane at `spot` collides with. @param {Spot} spot */
  rivalCells({ view: { pane }, cell }) {
    return (pane.data.lanes[Math.floor(cell / pane.columns.count)]?.rivals ?? []).map((row) => pane.snap(row * pane.columns.count));
  }

  /** Keeps the cell that is looked at, and lights a thread that holds it; or lets both go. @param {boolean} isPinned */
  pin(isPinned) {
    const pane = this.spot?.view.pane;
    this.isPinned = isPinned && pane !== undefined;
    const holders = pane && this.spot && isPinned ? pane.entries(this.spot.cell).flatMap((entry) => pane.holdersOf(entry)) : [];
    if (!holders.some(({ thread }) => thread === this.thread)) this.light(holders[0]?.thread ?? null);
  }

  /** @param {number | null} thread */
  light(thread) {
    this.thread = thread;
    if (document.activeElement !== pick("#thread") || thread === null) pick("#thread").value = String(thread ?? "");
    this.held = new Map(thread === null ? [] : this.views.filter(({ pane }) => pane.holders).map(({ pane }) => [pane, pane.heldBy(thread)]));
    for (const view of this.views) {
      const [first] = this.held.get(view.pane) ?? [];
      if (first && view !== this.spot?.view) view.reveal(view.pane.cellOf(first.entry));
      view.isStale ||= view.pane.holders !== null;
    }
  }

  /** Goes to a coordinate, such as `3,5` or `B(3,5)`, or to an offset. @param {string} text */
  go(text) {
    const [, name, bracket, list] = text.replaceAll("−", "-").match(/^\s*([a-z]*)\s*([([]?)\s*(-?\d+(?:[\s,]+-?\d+)*)[\s,]*[)\]]?\s*$/i) ?? [];
    const numbers = list?.split(/[\s,]+/).map(BigInt) ?? [];
    const views = [this.active, ...this.views]
      .filter(({ pane: { data } }) => (name ? data.view.toLowerCase() === name.toLowerCase() : !data.lanes.length));
    const isOffset = numbers.length === 1 && !bracket && views.some(({ pane }) => pane.facts.length);
    for (const [view, pane] of views.flatMap((view) => view.panes.map((pane) => /** @type {const} */ ([view, pane])))) {
      const index = isOffset ? null : pane.indexOf(numbers);
      const entry = isOffset ? pane.findOffset(numbers[0]) : index === null ? -1 : pane.find(index)[0];
      if (!list || !(entry >= 0)) continue;
      this.activate(view);
      view.show(pane);
      for (const each of this.views.filter((other) => other.pane.data.tile === pane.data.tile && !other.element.hidden)) each.magnify();
      this.look({ view, cell: pane.cellOf(entry) });
      this.pin(true);
      return true;
    }
    this.problem = list ? `This picture has no ${isOffset ? "offset" : "coordinate"} ${text.trim()}.` : "Type a coordinate, such as 3,5, or an offset.";
    return false;
  }

  /** What the readout says of the cell that is looked at. @returns {Line[]} */
  lines() {
    if (this.problem) return [[this.problem]];
    if (!this.spot) return this.thread === null ? [["Point at a cell, or click to keep it. Press ? for the keys."]] : [];
    const { cell, view: { pane } } = this.spot;
    if (pane.data.lanes.length) return aboutLane(pane, Math.floor(cell / pane.columns.count));
    // The logical view and the memory view say the same of an element, but operands and compared layouts do not.
    const isNamed = this.views.filter((view) => view.pane.data.kind === pane.data.kind).length > 1 || pane.holders;
    const about = (/** @type {Pane} */ own, /** @type {number} */ entry) =>
      aboutEntry(own, entry, isNamed ? own.data.view + (own.data.view.toUpperCase() === own.data.view ? "" : " ") : "", this.thread);
    const more = pane.entryCount(cell) > MOST ? [[`and ${pane.entryCount(cell) - MOST} more`]] : [];
    return [...pane.entries(cell).map((entry) => about(pane, entry)), ...more, ...this.partners.map((found) => about(found.pane, found.entry))];
  }

  /** Brings the screen up to date. */
  draw() {
    for (const view of this.views.filter(({ element }) => !element.hidden)) {
      const { pane } = view;
      const cells = (/** @type {Found[]} */ all) => [...new Set(all.filter((found) => found.pane === pane).map(({ entry }) => pane.cellOf(entry)))];
      const held = this.held.get(pane);
      const lit = held ? new Set(held.map(({ entry }) => pane.cellOf(entry))) : null;
      const scene = { pane, colors: this.coloring(pane).colors(), lit, theme: this.theme };
      const own = this.spot?.view === view ? this.spot : null;
      const isChanged = view.isStale || view !== this.overviewed;
      view.element.classList.toggle("active", view === this.active && this.views.length > 1);
      view.draw(scene, [
        [own ? this.rivalCells(own) : cells(this.rivals), this.theme.rival],
        [own ? [own.cell] : cells(this.partners), this.isPinned ? this.theme.cursor : this.theme.ink],
      ]);
      if (view === this.active && isChanged) {
        this.overviewed = view;
        pick("#overview").hidden = !view.frame().isCropped;
        if (!pick("#overview").hidden) view.drawOverview(pick("#overview"), scene);
      }
    }
    pick("#detail").classList.toggle("pinned", this.isPinned);
    say(pick("#detail"), this.lines());
    const { thread } = this;
    const held = [...this.held].sort(([a], [b]) => Number(b === this.spot?.view.pane) - Number(a === this.spot?.view.pane));
    say(pick("#held"), thread === null ? [] : held.map(([pane, held]) => aboutThread(pane, thread, held)));
  }
}
