// What the page says about a cell or a thread, in the command line's words.

import { MOST } from "./pane.js";

/** @import { Pane } from "./pane.js" */
/** @typedef {(string | HTMLElement)[]} Line */

/** `items` with commas between, and how many are left out. @param {(string | HTMLElement)[]} items @returns {Line} */
function listed(items, count = items.length) {
  const line = items.slice(0, MOST).flatMap((item, k) => (k ? [", ", item] : [item]));
  return count > MOST ? [...line, ` and ${count - MOST} more`] : line;
}

/** A holder, as a button that lights its thread. @param {{thread: number, value: number}} holder @param {number | null} lit */
function holderButton({ thread, value }, lit) {
  const button = Object.assign(document.createElement("button"), { textContent: `T${thread} V${value}`, value: thread });
  button.ariaPressed = String(thread === lit);
  return button;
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
  switch (pane.data.kind) {
    case "holders": {
      const holders = pane.holdersOf(entry);
      const buttons = listed(holders.slice(0, MOST).map((holder) => holderButton(holder, thread)), holders.length);
      return [`${name}${coordinate} is held by `, ...(holders.length ? buttons : ["no thread"])];
    }
    case "coordinates":
      return [`${coordinate} gives the coordinate ${pane.text(pane.cellOf(entry))}`];
    case "lanes":
      return [`${pane.data.view}: lane ${pane.data.lanes[Math.floor(pane.cellOf(entry) / pane.columns.count)].number} takes ${coordinate}`];
    default:
      return [coordinate ? `${name}${coordinate} is at ${facts}` : `Nothing is at ${facts}`];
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
  return [`T${thread} holds in ${pane.data.view}: `, ...(held.length ? listed(places, held.length) : ["nothing"])];
}

/** Puts lines in an element, each only once. @param {HTMLElement} element @param {Line[]} lines */
export function say(element, lines) {
  const paragraphs = lines.map((line) => {
    const paragraph = document.createElement("p");
    paragraph.append(...line);
    return paragraph;
  });
  element.replaceChildren(...new Map(paragraphs.map((paragraph) => [paragraph.textContent, paragraph])).values());
}
