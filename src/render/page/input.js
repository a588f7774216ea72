// Turns the pointer, fingers, the keyboard and the controls into changes of the page.

import { areaOf } from "./paint.js";
import { clamp, pick } from "./view.js";

/** @import { Page } from "./page.js" */
/** @import { View } from "./view.js" */

/** One step of the zoom buttons and keys. */
const STEP = 1.5;

/**
 * Has `change` run on each such event, and the page drawn after it.
 * @template {keyof HTMLElementEventMap} Kind
 * @param {Page} page
 * @param {HTMLElement} element
 * @param {Kind} kind
 * @param {(event: HTMLElementEventMap[Kind]) => unknown} change it gives false if nothing has changed
 */
function on(page, element, kind, change) {
  element.addEventListener(kind, (event) => change(event) !== false && page.draw(), { passive: false });
}

/** @param {Page} page @param {View} view */
function listenToPointers(page, view) {
  /** Where each finger or button is down. */
  const down = /** @type {Map<number, number[]>} */ (new Map());
  let hasDragged = false;
  /** The scroll bar that is held, if one is. */
  let bar = /** @type {"across" | "down" | null} */ (null);
  const pointOf = (/** @type {MouseEvent} */ event) => {
    const { left, top } = view.overlay.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const spotAt = (/** @type {number[]} */ [x, y]) => {
    const cell = view.cellAt(x, y);
    return cell === null ? null : { view, cell: view.pane.snap(cell) };
  };
  const isCurrent = (/** @type {ReturnType<typeof spotAt>} */ spot) => spot?.view === page.spot?.view && spot?.cell === page.spot?.cell;

  on(page, view.overlay, "pointerdown", (event) => {
    down.set(event.pointerId, pointOf(event));
    const [[x, y], { left, top, width, height }] = [pointOf(event), view.frame()];
    bar = x > left + width ? "down" : y > top + height ? "across" : null;
    hasDragged = down.size > 1;
    view.overlay.setPointerCapture(event.pointerId);
    page.activate(view);
  });
  on(page, view.overlay, "pointermove", (event) => {
    const [now, before] = [pointOf(event), down.get(event.pointerId)];
    if (!before) {
      // The readout stays when the pointer leaves the cells, so that it can be read and scrolled.
      if (page.isPinned || !spotAt(now) || isCurrent(spotAt(now))) return false;
      page.activate(view);
      return page.look(spotAt(now), false);
    }
    const distance = (/** @type {number[]} */ a, /** @type {number[]} */ b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    hasDragged ||= distance(now, before) > 5;
    if (!hasDragged) return false;
    const [, other] = [...down].find(([id]) => id !== event.pointerId) ?? [];
    const { left, top, width, height } = view.frame();
    if (other) view.zoomBy(distance(now, other) / Math.max(1, distance(before, other)), other);
    else if (bar) view.centre(bar === "across" ? (now[0] - left) / width : null, bar === "down" ? (now[1] - top) / height : null);
    else view.pan(now[0] - before[0], now[1] - before[1]);
    down.set(event.pointerId, now);
  });
  on(page, view.overlay, "pointercancel", (event) => down.delete(event.pointerId));
  on(page, view.overlay, "pointerup", (event) => {
    if (!down.delete(event.pointerId) || hasDragged) return false;
    const spot = spotAt(pointOf(event));
    const isPinned = !(page.isPinned && isCurrent(spot));
    page.look(spot, false);
    page.pin(isPinned);
  });
  on(page, view.overlay, "wheel", (event) => {
    // In a notebook, the wheel scrolls the notebook until the picture has been clicked.
    if (window !== window.top && !document.hasFocus() && !event.ctrlKey) return false;
    event.preventDefault();
    page.activate(view);
    const scale = event.deltaMode ? 30 : 1;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan(-event.deltaX * scale, 0);
    else view.zoomBy(Math.exp((-event.deltaY * scale) / (event.ctrlKey ? 150 : 400)), pointOf(event));
  });
}

/** Zooms every view, each round the element that is looked at if it has that. @param {Page} page @param {number} factor */
function zoom(page, factor) {
  for (const view of page.views.filter(({ element }) => !element.hidden)) {
    const partner = page.partners.find(({ pane }) => pane === view.pane);
    const cell = page.spot?.view === view ? page.spot.cell : partner?.pane.cellOf(partner.entry);
    const area = cell === undefined ? null : areaOf(view.frame(), view.pane, cell);
    view.zoomBy(factor, area && [area[0] + area[2] / 2, area[1] + area[3] / 2]);
  }
}

/** @param {Page} page @param {View} view @param {number} number */
function showPanel(page, view, number) {
  view.show(view.panes[clamp(number, 0, view.panes.length - 1)]);
  page.look(page.spot?.view === view ? page.spot : null);
  page.isPinned &&= page.spot !== null;
}

/** What each key does. @param {Page} page @param {KeyboardEvent} event @returns {Record<string, () => unknown>} */
function keys(page, { shiftKey, ctrlKey, metaKey }) {
  const view = page.active;
  const [{ rows, columns }, frame] = [view.pane, view.frame()];
  const own = page.spot?.view === view ? page.spot.cell : null;
  const move = (/** @type {number} */ down, /** @type {number} */ right) => {
    // The first key only steps onto the corner that is in sight.
    const isFirst = own === null && Math.abs(down + right) === 1;
    const [row, column] = own === null ? [Math.ceil(view.state.row), Math.ceil(view.state.column)] : [Math.floor(own / columns.count), own % columns.count];
    const [toRow, toColumn] = isFirst ? [row, column] : [row + down, column + right];
    page.look({ view, cell: clamp(toRow, 0, rows.count - 1) * columns.count + clamp(toColumn, 0, columns.count - 1) });
  };
  const arrow = (/** @type {number} */ down, /** @type {number} */ right) => () => (shiftKey ? view.pan(-80 * right, -80 * down) : move(down, right));
  const [screen, far] = [clamp(Math.floor(frame.height / frame.down), 2, 64), ctrlKey || metaKey ? Infinity : 0];
  const ends = { Home: () => move(-far, -Infinity), End: () => move(far, Infinity) };
  return ctrlKey || metaKey ? ends : {
    ...ends,
    ArrowUp: arrow(-1, 0), ArrowDown: arrow(1, 0), ArrowLeft: arrow(0, -1), ArrowRight: arrow(0, 1),
    PageUp: () => move(-screen, 0), PageDown: () => move(screen, 0),
    "+": () => zoom(page, STEP), "=": () => zoom(page, STEP), "-": () => zoom(page, 1 / STEP),
    0: () => zoom(page, 0),
    "[": () => showPanel(page, view, view.panels.selectedIndex - 1), "]": () => showPanel(page, view, view.panels.selectedIndex + 1),
    Enter: () => page.pin(!page.isPinned),
    g: () => pick("#go").select(), t: () => pick("#thread").select(), "?": () => pick("#keys").togglePopover(),
    f: () => pick(".alone", view.element).click(),
    v: () => {
      const next = page.views.map((_, k, all) => all[(all.indexOf(view) + 1 + k) % all.length]);
      const partner = next.flatMap((other) => page.partners.filter((found) => found.view === other))[0];
      page.look(partner ? { view: partner.view, cell: partner.pane.cellOf(partner.entry) } : { view: next[0], cell: 0 });
      page.activate(partner?.view ?? next[0]);
    },
  };
}

/** @param {Page} page */
export function listen(page) {
  for (const view of page.views) {
    listenToPointers(page, view);
    on(page, view.panels, "change", () => showPanel(page, view, view.panels.selectedIndex));
    on(page, view.overlay, "focus", () => page.activate(view));
    on(page, pick(".alone", view.element), "click", () => {
      [page.active, page.isAlone] = [view, !page.isAlone];
      page.refit();
    });
  }
  for (const [id, factor] of Object.entries({ in: STEP, out: 1 / STEP, fit: 0 })) on(page, pick(`#${id}`), "click", () => zoom(page, factor));
  on(page, document.body, "keydown", (event) => {
    const control = event.target instanceof HTMLElement && event.target.closest("input, select, button");
    const isForControl = control && (control.tagName !== "BUTTON" || event.key === "Enter");
    if (event.key === "Escape") {
      page.pin(false);
      return page.active.overlay.focus();
    } else if (event.key === "Enter" && control === pick("#go")) {
      if (page.go(pick("#go").value)) page.active.overlay.focus();
      return true;
    }
    const action = isForControl || event.altKey ? undefined : keys(page, event)[event.key];
    if (!action) return false;
    event.preventDefault();
    action();
  });
  on(page, pick("#thread"), "input", () => page.light(pick("#thread").value === "" ? null : Number(pick("#thread").value)));
  on(page, pick("#colors"), "change", () => page.recolor());
  on(page, pick("#detail"), "click", ({ target }) => target instanceof HTMLButtonElement && page.light(Number(target.value)));
  for (const kind of /** @type {const} */ (["pointerdown", "pointermove"])) {
    const overview = pick("#overview");
    on(page, overview, kind, ({ buttons, offsetX, offsetY }) => buttons > 0 && page.active.centre(offsetX / overview.clientWidth, offsetY / overview.clientHeight));
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    page.recolor();
    page.draw();
  });
  new ResizeObserver(() => {
    page.refit();
    page.draw();
    document.body.ariaBusy = "false";
  }).observe(pick("main"));
}
