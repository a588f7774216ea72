// Shares the window among the views, so that their labels come out as large as they can.

import { range } from "./columns.js";
import { COMFORTABLE, READABLE } from "./view.js";

/** @import { View } from "./view.js" */

/** No view is narrower or lower than this, if another arrangement can avoid it. */
const LEAST = [190, 130];

/**
 * The size of each column of views, or with axis 1 of each row: what its axes take, and a share of the rest.
 * @param {View[]} views
 * @param {number[]} places each view's column, or row
 * @param {number} axis
 * @param {number} room
 */
function tracks(views, places, axis, room) {
  const most = (/** @type {(view: View) => number} */ measure) =>
    range(0, Math.max(...places) + 1).map((track) => Math.max(0, ...views.filter((_, k) => places[k] === track).map(measure)));
  const sum = (/** @type {number[]} */ sizes) => sizes.reduce((a, b) => a + b);
  const trims = most((view) => view.trim[axis]);
  const needs = most((view) => view.unit(false)[axis] * [view.pane.columns, view.pane.rows][axis].count);
  // A view that could never fit does not crowd out one that can.
  const wants = needs.map((need) => Math.min(need, room / COMFORTABLE / Math.max(1, needs.length - 2)));
  const leasts = most((view) => LEAST[axis] * (axis === 0 && view.panes.length > 1 ? 1.9 : 1));
  const sizes = wants.map((want, track) => want && Math.max(leasts[track], trims[track] + ((room - sum(trims)) * want) / sum(wants)));
  return sizes.map((size) => (size * room) / sum(sizes));
}

/**
 * Places `views` in the grid `main`: as the figure has them, or in rows of equal length if that is better.
 * @param {View[]} views
 * @param {HTMLElement} main
 */
export function arrange(views, main) {
  const given = [1, 0].map((axis) => {
    const places = views.map((view) => view.panes[0].data.place[axis]);
    return places.map((place) => new Set(places.filter((other) => other < place)).size);
  });
  const inRows = range(1, views.length + 1).reverse().map((across) => [views.map((_, k) => k % across), views.map((_, k) => Math.floor(k / across))]);
  const tried = [given, ...inRows].map((places) => {
    const [widths, heights] = [main.clientWidth, main.clientHeight].map((room, axis) => tracks(views, places[axis], axis, room));
    const scores = views.map((view, k) => {
      const [width, height] = [widths[places[0][k]], heights[places[1][k]]];
      const cramped = Math.min(1, width / LEAST[0], height / LEAST[1]);
      return Math.log(Math.min(view.fit(width, height).zoom, COMFORTABLE) * cramped ** 4);
    });
    return { places, widths, heights, score: scores.reduce((a, b) => a + b) / views.length };
  });
  const { places, widths, heights } = tried.reduce((best, other) => (other.score > best.score + 0.08 ? other : best));
  const template = (/** @type {number[]} */ sizes) => sizes.map((size) => `minmax(0, ${size}fr)`).join(" ");
  Object.assign(main.style, { gridTemplateColumns: template(widths), gridTemplateRows: template(heights) });
  // Operands that line up leave a corner empty. That is worth it only if all of them can be read whole.
  const [columns, rows] = places;
  const isTight = views.some((view, k) => view.fit(widths[columns[k]], heights[rows[k]]).zoom < READABLE);
  views.forEach((view, k) => {
    const above = rows.filter((row, other) => columns[other] === columns[k] && row < rows[k]);
    const top = isTight ? Math.max(-1, ...above) + 1 : rows[k];
    view.element.style.gridArea = `${top + 1} / ${columns[k] + 1} / ${rows[k] + 2}`;
  });
}
