// What the page says about a cell or a thread, in the command line's words.

import { MOST, OVERHANG } from "./pane.js";

/** @import { Pane } from "./pane.js" */
/** @typedef {(string | HTMLElement)[]} Line */

const PAST_THE_EDGE = ", past the edge of the tensor";

/** `items` with commas between, none broken across lines, and how many are left out. @param {(string | HTMLElement)[]} items @returns {Line} */
function listed(items, count = items.length) {
  const whole = (/** @type {string | HTMLElement} */ item) => (typeof item === "string" ? Object.assign(document.createElement("span"), { textContent: item }) : item);
  const line = items.slice(0, MOST).flatMap((item, k) => (k ? [", ", whole(item)] : [whole(item)]));
  return count > MOST ? [...line, ` and ${count - MOST} more`] : line;
}

/** A button for each holder, which lights its thread. Of many, neighbours share one. @param {{thread: number, value: number}[]} holders @param {number | null} lit */
function holderButtons(holders, lit) {
  const runs = /** @type {{first: number, last: number, value: number}[]} */ ([]);
  for (const { thread, value } of holders) {
    const run = runs.at(-1);
    if (holders.length > 16 && run?.value === value && run.last + 1 === thread) run.last = thread;
    else runs.push({ first: thread, last: thread, value });
  }
  return listed(runs.slice(0, MOST).map(({ first, last, value }) => {
    const [textContent, isLit] = [`T${first}${last > first ? `..${last}` : ""} V${value}`, lit !== null && first <= lit && lit <= last];
    return Object.assign(document.createElement("button"), { textContent, value: isLit ? lit : first, ariaPressed: String(isLit) });
  }), runs.length);
}

/**
 * One line about an entry.
 * @param {Pane} pane
 * @param {number} entry
 * @param {string} name what goes before the coordinate, to tell this pane's tile from another
 * @param {number | null} thread the one that is lit
 * @returns {Line}
 */
export function aboutEntry(pane, entry, name, thread) {
  const coordinate = pane.coordinate(entry);
  const facts = pane.facts.map((fact) => `${fact.name} ${fact.numbers().at(entry)}`).join(", ");
  const cell = pane.cellOf(entry);
  const isOutside = pane.marks[cell] === OVERHANG && pane.entryCount(cell) === 1;
  switch (pane.data.kind) {
    case "holders": {
      const holders = pane.holdersOf(entry);
      return [`${name}${coordinate} is held by `, ...(holders.length ? holderButtons(holders, thread) : ["no thread"])];
    }
    case "coordinates":
      return [`${coordinate} gives the coordinate ${pane.text(cell)}${isOutside ? ", outside the bound" : ""}`];
    case "lanes":
      return [`${pane.data.view}: lane ${pane.data.lanes[Math.floor(cell / pane.columns.count)].number} takes ${coordinate}`];
    default:
      return [coordinate ? `${name}${coordinate} is at ${facts}${isOutside ? PAST_THE_EDGE : ""}` : `Nothing is at ${facts}`];
  }
}

/** What a lane asks for, and which lanes it collides with. @param {Pane} pane @param {number} row @returns {Line[]} */
export function aboutLane(pane, row) {
  const { lanes } = pane.data;
  const vector = (/** @type {number} */ own) => pane.entries(pane.snap(own * pane.columns.count)).map((entry) => pane.coordinate(entry));
  const { number, byte, column, phase, rivals } = lanes[row];
  const [first, ...others] = vector(row);
  const elements = first ? `${first}${others.length ? ` to ${others.at(-1)}` : ""} at ` : "";
  const where = `${pane.columns.name} ${pane.columns.label(column)}${phase === null ? "" : `, in phase ${phase}`}`;
  const asks = [`Lane ${number} takes ${elements}byte ${byte}, ${where}.`];
  if (phase === null) return [asks];
  // With their elements, many lanes would not fit the readout.
  const rival = (/** @type {number} */ other) => lanes[other].number + (rivals.length > 16 ? "" : ` at ${vector(other)[0] ?? lanes[other].byte}`);
  return [asks, rivals.length ? [`It collides with lane${rivals.length > 1 ? "s" : ""} `, ...listed(rivals.map(rival)), "."] : ["It collides with no other lane."]];
}

/** Where a thread's values are. @param {Pane} pane @param {number} thread @param {{entry: number, value: number}[]} held @returns {Line} */
export function aboutThread(pane, thread, held) {
  const places = held.slice(0, MOST).map(({ entry, value }) => `V${value} ${pane.coordinate(entry)}`);
  const isWhole = pane.data.extent.reduce((size, side) => size * Number(side), 1) === pane.data.indices.length;
  return [`T${thread} holds in ${isWhole ? "" : "the part that is drawn of "}${pane.data.view}: `, ...(held.length ? listed(places, held.length) : ["nothing"])];
}

/** Puts lines in an element, each only once. @param {HTMLElement} element @param {Line[]} lines */
export function say(element, lines) {
  const paragraphs = lines.map((line) => {
    const paragraph = document.createElement("p");
    paragraph.append(...line);
    return paragraph;
  });
  // Two views may say the same of an element, or one may say more.
  const texts = paragraphs.map(({ textContent }) => textContent ?? "");
  const isSaid = (/** @type {string} */ text, /** @type {number} */ k) => texts.indexOf(text) < k || texts.includes(`${text}${PAST_THE_EDGE}`);
  element.replaceChildren(...paragraphs.filter((_, k) => !isSaid(texts[k], k)));
}
