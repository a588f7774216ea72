// One grid of cells, and the entries behind them. A cell goes by its number, row after row.

import { exact, lazy, range, runOf, starts, texts, unpack } from "./columns.js";

/** @import { AxisData, PaneData } from "./types.js" */

export const [UNUSED, FADED, OVERHANG, SHARED, PICKED] = [1, 2, 3, 4, 5];
/** The most entries that one question finds. A stride of 0 can put a million in one cell. */
export const MOST = 1024;

export class Pane {
  /** @param {PaneData} data @param {Uint8Array} bytes */
  constructor(data, bytes) {
    const axis = (/** @type {AxisData} */ { name, labels, blocks }) => {
      const [label, count] = [texts(bytes, labels), labels.uses.length];
      return { name, label, count, widest: Math.max(label(0).length, label(count - 1).length), blocks: unpack(bytes, blocks) };
    };
    this.data = data;
    this.rows = axis(data.rows);
    this.columns = axis(data.columns);
    this.text = texts(bytes, data.texts);
    this.marks = unpack(bytes, data.marks);
    /** The cells whose marks must show however small the cells are. */
    this.framed = /** @type {number[]} */ ([]);
    for (let cell = 0; cell < this.marks.length; cell++) if (this.marks[cell] >= SHARED) this.framed.push(cell);
    this.colorings = data.colorings.map((it) => ({ ...it, colors: lazy(() => unpack(bytes, it.colors)) }));
    this.starts = lazy(() => starts(unpack(bytes, data.counts)));
    this.indices = lazy(() => exact(bytes, data.indices));
    this.facts = data.facts.map(([name, numbers]) => ({ name, numbers: lazy(() => exact(bytes, numbers)) }));
    const { holders } = data;
    this.holders = holders && lazy(() => ({
      threads: holders.threads,
      starts: starts(unpack(bytes, holders.counts)),
      teams: unpack(bytes, holders.teams),
      values: unpack(bytes, holders.values),
    }));
  }

  /** @param {number} cell */
  entryCount(cell) {
    return this.starts()[cell + 1] - this.starts()[cell];
  }

  /** @param {number} cell */
  entries(cell) {
    return range(this.starts()[cell], this.starts()[cell] + Math.min(this.entryCount(cell), MOST));
  }

  /** @param {number} entry */
  cellOf(entry) {
    return runOf(this.starts(), entry);
  }

  /** The cell that stands for a lane's whole row; any other cell stands for itself. @param {number} cell */
  snap(cell) {
    const row = Math.floor(cell / this.columns.count);
    return this.data.lanes.length ? row * this.columns.count + this.data.lanes[row].column : cell;
  }

  /** The entries that are the element `index`. Only lanes can name one element twice. @param {bigint} index */
  find(index) {
    const found = [];
    for (let at = this.indices().find(index); at >= 0; at = this.data.lanes.length ? this.indices().find(index, at + 1) : -1) found.push(at);
    return found;
  }

  /** An entry at this offset, or -1. One past the edge of a tensor only borrows the offset of another. @param {bigint} offset */
  findOffset(offset) {
    const offsets = this.facts[0]?.numbers();
    const first = offsets?.find(offset) ?? -1;
    let entry = first;
    while (entry >= 0 && this.marks[this.cellOf(entry)] === OVERHANG) entry = offsets.find(offset, entry + 1);
    return entry >= 0 ? entry : first;
  }

  /** `(3,5)`, or nothing for an unused slot. @param {number} entry */
  coordinate(entry) {
    let rest = this.indices().at(entry);
    if (rest < 0) return "";
    const places = [];
    for (const size of this.data.extent.map(BigInt)) {
      places.push(rest % size);
      rest /= size;
    }
    return `(${places.join(",")})`;
  }

  /** The index of a coordinate, if the tile has it. @param {bigint[]} coordinate */
  indexOf(coordinate) {
    const extent = this.data.extent.map(BigInt);
    const isInside = coordinate.length === extent.length && coordinate.every((place, axis) => place >= 0 && place < extent[axis]);
    return isInside ? coordinate.reduceRight((index, place, axis) => index * extent[axis] + place, 0n) : null;
  }

  /** Each thread that holds an entry, and as which value. @param {number} entry */
  holdersOf(entry) {
    if (!this.holders) return [];
    const { threads, starts, teams, values } = this.holders();
    const all = range(starts[entry], starts[entry + 1]).flatMap((at) => threads[teams[at]].map((thread) => ({ thread, value: values[at] })));
    return all.sort((a, b) => a.thread - b.thread);
  }

  /** The entries that a thread holds, in the order of its values. @param {number} thread */
  heldBy(thread) {
    if (!this.holders) return [];
    const { threads, starts, teams, values } = this.holders();
    const team = threads.findIndex((members) => members.includes(thread));
    const found = [];
    for (let at = teams.indexOf(team); at >= 0; at = teams.indexOf(team, at + 1)) found.push({ entry: runOf(starts, at), value: values[at] });
    return found.sort((a, b) => a.value - b.value);
  }
}
