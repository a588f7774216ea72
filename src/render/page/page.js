// Draws a figure on a canvas, and answers the pointer and the keyboard.

/** @typedef {{name: string, labels: string[], blocks: number[]}} Axis */
/**
 * A list of numbers in blocks: each block's first number, and which pattern of distances from that it uses.
 * @typedef {{block: number, firsts: string[], uses: number[], patterns: string[]}} Packed
 */
/**
 * What a pane's cells stand for. `slots` are in address order from `first`, and `offsets` has a number for each element;
 * both have `row` of them in a row and `cell` in a cell. `owners` has a number for each cell, which picks one of `groups`;
 * a group lists the first thread of each of its `teams`.
 * @typedef {{kind: string, first: string, row: string | number, cell: number, numbers: Packed, teams: number[][], groups: number[][]}} Data
 */
/**
 * A pane as it arrives, and then where it lies: `box` is its x and y, and its cells' width and height.
 * @typedef {{title: string, place: number[], stretch: number[], rows: Axis, columns: Axis, ruler: string[],
 *   widest: number, texts: string[], looks: string, data: Data, twin: number | null,
 *   box: number[], cells: string[][], numbers: ReturnType<typeof unpack>, image: HTMLCanvasElement}} Pane
 */
/** @typedef {{pane: Pane, row: number, column: number}} Spot */
/**
 * @typedef {{caption: string, colors: string[], meaning: string, legend: string[][], remarks: string[],
 *   addressing: {bits: number, base: string, banks: number, bankBytes: number} | null, panes: Pane[]}} Figure
 */

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement & HTMLCanvasElement} */ (document.getElementById(id));
const pen = (/** @type {HTMLCanvasElement} */ canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
/** @type {Figure} */
const figure = JSON.parse(byId("figure").textContent ?? "");
const { panes } = figure;
const [picture, overlay, picker] = [byId("picture"), byId("overlay"), byId("thread")];
const [UNUSED, FADED, OVERHANG, SHARED, PICKED] = [1, 2, 3, 4, 5];
/** The most partners of one cell that are framed. A stride of 0 can give it a million. */
const MAX_PARTNERS = 1024;
const FONT = getComputedStyle(document.body).fontFamily;
/** The room round each pane for its axes, in pixels at any zoom. */
const GUTTER = { x: 36 + 7 * Math.max(...panes.map((pane) => pane.rows.labels.at(-1)?.length ?? 0)), y: 64 };
const view = { x: 0, y: 0, zoom: 1 };
/** @type {{spot: Spot | null, isPinned: boolean, lit: Spot[], drag: number[] | null, hasDragged: boolean}} */
const state = { spot: null, isPinned: false, lit: [], drag: null, hasDragged: false };

/** A look's colour as red, green and blue, and its mark. @param {number} code */
function look(code) {
  const [mark, hex] = [Math.floor((code - 48) / 9), figure.colors[(code - 48) % 9]];
  const rgb = [0, 2, 4].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const pale = mark === UNUSED ? 1 : mark === FADED || mark === OVERHANG ? 0.78 : 0;
  return { mark, rgb: rgb.map((value) => Math.round(value + (255 - value) * pale)) };
}
const LOOKS = Array.from({ length: 102 }, (_, code) => look(Math.max(code, 48)));

/** @param {CanvasRenderingContext2D} g @param {number} mark @param {number[]} area */
function drawMark(g, mark, [x, y, width, height]) {
  g.lineWidth = mark >= SHARED ? 2 : 1;
  g.strokeStyle = g.fillStyle = mark === SHARED ? "#c31" : mark === PICKED ? "#222" : "#999";
  if (mark >= SHARED) g.strokeRect(x + 1, y + 1, width - 2, height - 2);
  if (mark === UNUSED) g.fillRect(x + width / 2 - 1, y + height / 2 - 1, 2, 2);
  if (mark === OVERHANG) g.stroke(new Path2D(`M${x} ${y + height}L${x + width} ${y}`));
}

/** One pixel a cell, so that any number of cells is one copy. @param {Pane} pane */
function rasterize(pane) {
  const image = new ImageData(pane.columns.labels.length, pane.rows.labels.length);
  const packed = LOOKS.map(({ mark, rgb: [r, g, b] }) => (mark === SHARED ? 0xff1133cc : 0xff000000 | (b << 16) | (g << 8) | r));
  const pixels = new Uint32Array(image.data.buffer);
  for (let k = 0; k < pixels.length; k++) pixels[k] = packed[pane.looks.charCodeAt(k)];
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  pen(canvas).putImageData(image, 0, 0);
  return canvas;
}

/** @param {Spot} spot */
const textOf = ({ pane, row, column }) => (pane.cells[row] ??= pane.texts[row].split("|"))[column];
/** @param {Spot} spot */
const areaOf = ({ pane: { box }, row, column }) => [box[0] + column * box[2], box[1] + row * box[3], box[2], box[3]];

/** Places the panes, and gives the size of them all. @param {number} zoom */
function arrange(zoom) {
  const wide = (/** @type {Pane} */ pane) => (Math.min(pane.widest, 24) * 7.3 + 10) / pane.stretch[1];
  const isSquare = panes.some((pane) => pane.columns.labels.length > 32);
  const unit = (/** @type {Pane} */ pane) => Math.max(...panes.filter((other) => other.place[1] === pane.place[1]).map(wide));
  // Far out, cells are square, since there is no text to make room for.
  const cell = (/** @type {Pane} */ pane) => [(isSquare && zoom < 0.5 ? 24 : unit(pane)) * pane.stretch[1] * zoom, 24 * pane.stretch[0] * zoom];
  const [xs, ys] = [1, 0].map((axis) => {
    /** @type {number[]} */
    const sizes = [];
    for (const pane of panes) {
      const size = (axis ? pane.columns : pane.rows).labels.length * cell(pane)[1 - axis] + (axis ? GUTTER.x : GUTTER.y);
      sizes[pane.place[axis]] = Math.max(sizes[pane.place[axis]] ?? 0, size);
    }
    return sizes.reduce((starts, size) => [...starts, starts[starts.length - 1] + size], [0]);
  });
  for (const pane of panes) pane.box = [view.x + xs[pane.place[1]] + GUTTER.x, view.y + ys[pane.place[0]] + GUTTER.y - 20, ...cell(pane)];
  return [xs[xs.length - 1], ys[ys.length - 1]];
}

/** @param {HTMLCanvasElement} canvas */
function clear(canvas) {
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  const g = pen(canvas);
  g.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(g, { imageSmoothingEnabled: false, textAlign: "center", textBaseline: "middle" });
}

/** The rows or columns on the screen, every `step`. @param {Pane} pane @param {number} axis */
function visible({ box, rows, columns }, axis, step = 1) {
  const [count, room] = axis ? [rows.labels.length, picture.clientHeight] : [columns.labels.length, picture.clientWidth];
  const first = Math.max(0, Math.floor(-box[axis] / box[2 + axis] / step) * step);
  const end = Math.min(count, (room - box[axis]) / box[2 + axis]);
  return Array.from({ length: Math.max(0, Math.ceil((end - first) / step)) }, (_, k) => first + k * step);
}

/** @param {CanvasRenderingContext2D} g @param {Pane} pane */
function drawPane(g, pane) {
  const [x, y, width, height] = pane.box;
  const [across, down] = [pane.columns.labels.length * width, pane.rows.labels.length * height];
  g.drawImage(pane.image, x, y, across, down);
  const size = Math.min(height * 0.55, (width - 2) / (pane.widest * 0.61), 14);
  g.font = `${size}px ${FONT}`;
  for (const row of height >= 8 && width >= 8 ? visible(pane, 1) : []) {
    for (const column of visible(pane, 0)) {
      const [spot, { mark }] = [{ pane, row, column }, LOOKS[pane.looks.charCodeAt(row * pane.image.width + column)]];
      const area = areaOf(spot);
      Object.assign(g, { strokeStyle: "#fff", lineWidth: 0.6 }).strokeRect(area[0], area[1], width, height);
      if (mark) drawMark(g, mark, area);
      g.fillStyle = mark === FADED ? "#999" : "#000";
      if (size >= 6) g.fillText(textOf(spot), area[0] + width / 2, area[1] + height / 2);
    }
  }
  Object.assign(g, { strokeStyle: "#222", lineWidth: 1, fillStyle: "#666", font: `10px ${FONT}` }).strokeRect(x, y, across, down);
  for (const row of height >= 8 ? pane.rows.blocks : []) g.strokeRect(x, y + row * height, across, 0);
  for (const column of width >= 8 ? pane.columns.blocks : []) g.strokeRect(x + column * width, y, 0, down);
  const every = (/** @type {number} */ ratio) => 2 ** Math.max(0, Math.ceil(Math.log2(ratio)));
  const tick = every(36 / width);
  // Ticks that are whole rows of banks apart would all name the same bank.
  const isRulerLost = pane.ruler.length > 0 && tick > 1 && pane.ruler.every((bank, column) => column % tick > 0 || bank === pane.ruler[0]);
  for (const column of visible(pane, 0, tick)) {
    g.fillText(pane.columns.labels[column], x + (column + 0.5) * width, y - 8);
    g.fillText(isRulerLost ? "" : (pane.ruler[column] ?? ""), x + (column + 0.5) * width, y + down + 9);
  }
  g.textAlign = "right";
  for (const row of visible(pane, 1, every(14 / height))) g.fillText(pane.rows.labels[row], x - 5, y + (row + 0.5) * height);
  g.fillText(pane.rows.name, x - 12, y - 12);
  g.fillText(pane.ruler.length ? "bank" : "", x - 5, y + down + 9);
  Object.assign(g, { textAlign: "left" }).fillText(isRulerLost ? "0-31 in every 128 bytes" : "", x, y + down + 9);
  Object.assign(g, { fillStyle: "#222", font: `13px ${FONT}` }).fillText(pane.title, x, y - 26);
  g.textAlign = "center";
}

function draw() {
  arrange(view.zoom);
  const g = clear(picture);
  for (const pane of panes) drawPane(g, pane);
  highlight();
}

/** Reads packed numbers, and finds them, without unpacking them all. @param {Packed} packed */
function unpack({ block, firsts, uses, patterns }) {
  const starts = firsts.map(BigInt);
  /** @type {bigint[][]} */
  const parsed = [];
  /** @type {number[][]} */
  const sorted = [];
  const pattern = (/** @type {number} */ use) => (parsed[use] ??= patterns[use].split(" ").map(BigInt));
  const at = (/** @type {number} */ index) => starts[Math.floor(index / block)] + pattern(uses[Math.floor(index / block)])[index % block];
  /** The indices of the numbers from `low` to `high`. @param {bigint} low @param {bigint} high */
  function* within(low, high) {
    for (const [k, use] of uses.entries()) {
      const distances = pattern(use);
      const order = (sorted[use] ??= [...distances.keys()].sort((a, b) => Number(distances[a] - distances[b])));
      let [next, end] = [0, order.length];
      while (next < end) {
        const middle = (next + end) >> 1;
        [next, end] = starts[k] + distances[order[middle]] < low ? [middle + 1, end] : [next, middle];
      }
      for (; next < order.length && starts[k] + distances[order[next]] <= high; next++) yield k * block + order[next];
    }
  }
  return { at, within };
}

/** The offsets of a cell's slots, or of its elements. @param {Spot} spot @returns {bigint[]} */
function offsetsOf({ pane, row, column }) {
  const { kind, first, cell } = pane.data;
  if (kind === "slots") {
    const start = BigInt(first) + BigInt(row) * BigInt(pane.data.row) + BigInt(column * cell);
    return Array.from({ length: cell }, (_, k) => start + BigInt(k));
  }
  const width = Number(pane.data.row);
  const length = kind === "offsets" ? Math.min(cell, width - column * cell) : 0;
  return Array.from({ length }, (_, k) => pane.numbers.at(row * width + column * cell + k));
}

/** The cells of `pane` that have any of the offsets of `spot`, which is in the other view. @param {Pane} pane @param {Spot} spot */
function* sharing(pane, spot) {
  const [offsets, { kind, first, row, cell }] = [offsetsOf(spot), pane.data];
  if (kind === "slots") {
    for (const distance of offsets.map((offset) => offset - BigInt(first))) {
      const found = { pane, row: Number(distance / BigInt(row)), column: Math.floor(Number(distance % BigInt(row)) / cell) };
      if (distance >= 0 && found.row < pane.image.height && found.column < pane.image.width) yield found;
    }
  } else {
    for (const index of pane.numbers.within(offsets[0], offsets[offsets.length - 1])) {
      yield { pane, row: Math.floor(index / Number(row)), column: Math.floor((index % Number(row)) / cell) };
    }
  }
}

/** The cells elsewhere that hold the same elements. @param {Spot} spot @returns {Spot[]} */
function partnersOf(spot) {
  if (spot.pane.twin !== null) return [{ ...spot, pane: panes[spot.pane.twin] }];
  /** @type {Map<string, Spot>} */
  const partners = new Map();
  for (const [index, pane] of panes.entries()) {
    for (const found of pane.data.kind === spot.pane.data.kind ? [] : sharing(pane, spot)) {
      if (partners.set(`${index} ${found.row} ${found.column}`, found).size >= MAX_PARTNERS) return [...partners.values()];
    }
  }
  return [...partners.values()];
}

/** The first thread of each team that holds some element of a cell. @param {Spot} spot */
function teamsOf({ pane, row, column }) {
  return pane.data.kind === "owners" ? pane.data.groups[Number(pane.numbers.at(row * pane.image.width + column))] : [];
}

/** Every cell of `pane` in which this thread holds an element. @param {Pane} pane @param {number} thread */
function cellsOf(pane, thread) {
  const team = pane.data.teams.find((threads) => threads.includes(thread))?.[0] ?? -1;
  const spots = pane.rows.labels.flatMap((_, row) => pane.columns.labels.map((_, column) => ({ pane, row, column })));
  return spots.filter((spot) => teamsOf(spot).includes(team));
}

/** @param {Spot} spot */
function describe(spot) {
  const { pane, row, column } = spot;
  const [start] = offsetsOf(spot);
  const place = `(${pane.rows.labels[row]}, ${pane.columns.labels[column]})`;
  if (pane.data.kind === "lanes") {
    const asks = textOf(spot) ? `asks for byte ${textOf(spot)}` : "asks for nothing";
    return `${pane.title}: lane ${pane.rows.labels[row]} ${asks} in ${pane.columns.name} ${pane.columns.labels[column]}`;
  }
  if (pane.data.kind === "coordinates") return `${pane.title}: ${place} gives the coordinate ${textOf(spot)}`;
  const what = pane.data.kind === "slots" ? `offset ${start} holds ${textOf(spot) || "nothing"}`
    : start === undefined ? `${place} is held by ${textOf(spot) || "no thread"}` : `coordinate ${place} is at offset ${textOf(spot)}`;
  if (start === undefined || !figure.addressing) return `${pane.title}: ${what}`;
  const { bits, base, banks, bankBytes } = figure.addressing;
  const byte = ((start * BigInt(bits)) >> 3n) + BigInt(base);
  return `${pane.title}: ${what}, byte ${byte}, bank ${(byte & BigInt(banks * bankBytes - 1)) / BigInt(bankBytes)}`;
}

function highlight() {
  const g = clear(overlay);
  if (picker.value !== "") Object.assign(g, { fillStyle: "#fffb" }).fillRect(0, 0, overlay.clientWidth, overlay.clientHeight);
  for (const [x, y, width, height] of state.lit.map(areaOf)) g.clearRect(x, y, width, height);
  const spots = state.spot ? [state.spot, ...partnersOf(state.spot)] : [];
  for (const [x, y, width, height] of spots.map(areaOf)) {
    const grow = Math.max(0, 4 - height / 2);
    Object.assign(g, { strokeStyle: state.isPinned ? "#c31" : "#000", lineWidth: 2.5 }).strokeRect(x - grow, y - grow, width + 2 * grow, height + 2 * grow);
  }
  const lines = [...new Set(spots.slice(0, 16).map(describe))];
  if (picker.value !== "") lines.push(`Thread ${picker.value} has ${state.lit.length} cells.`);
  byId("detail").textContent = (state.isPinned ? "Pinned. " : "") + (lines.join("\n") || figure.remarks.join("\n") || "Point at a cell.");
}

function pickThread() {
  state.lit = picker.value === "" ? [] : panes.flatMap((pane) => cellsOf(pane, Number(picker.value)));
  highlight();
}

/** Pins the current cell, and picks its first thread. @param {boolean} isPinned */
function pin(isPinned) {
  state.isPinned = isPinned && state.spot !== null;
  picker.value = state.isPinned && state.spot ? String(teamsOf(state.spot)[0] ?? "") : "";
  pickThread();
}

/** @param {number} x @param {number} y @returns {Spot | null} */
function spotAt(x, y) {
  const spots = panes.map((pane) => ({ pane, row: Math.floor((y - pane.box[1]) / pane.box[3]), column: Math.floor((x - pane.box[0]) / pane.box[2]) }));
  return spots.find(({ pane, row, column }) => row >= 0 && column >= 0 && row < pane.image.height && column < pane.image.width) ?? null;
}

/** Zooms, keeping still what lies at a point. @param {number} factor @param {number} x @param {number} y */
function zoom(factor, x, y) {
  const pane = spotAt(x, y)?.pane ?? panes[0];
  const cells = [(x - pane.box[0]) / pane.box[2], (y - pane.box[1]) / pane.box[3]];
  view.zoom = Math.min(4, Math.max(0.002, view.zoom * factor));
  arrange(view.zoom);
  pan(x - pane.box[0] - cells[0] * pane.box[2], y - pane.box[1] - cells[1] * pane.box[3]);
}

/** @param {number} right @param {number} down */
function pan(right, down) {
  Object.assign(view, { x: view.x + right, y: view.y + down });
  draw();
}

function fit() {
  Object.assign(view, { x: 0, y: 0, zoom: 1.3 });
  const isLarge = (/** @type {number[]} */ [width, height]) => width > picture.clientWidth - 16 || height > picture.clientHeight;
  while (view.zoom > 0.002 && isLarge(arrange(view.zoom))) view.zoom *= 0.96;
  draw();
}

/** Moves the current cell, and the view if the cell would leave it. @param {Pane} pane @param {number} right @param {number} down */
function step(pane, right, down) {
  const clamp = (/** @type {number} */ place, /** @type {number} */ count) => Math.max(0, Math.min(count - 1, place));
  const { row, column } = state.spot ?? { row: -down, column: -right };
  state.spot = { pane, row: clamp(row + down, pane.image.height), column: clamp(column + right, pane.image.width) };
  const [x, y, width, height] = areaOf(state.spot);
  pan(Math.max(0, -x) + Math.min(0, picture.clientWidth - x - width), Math.max(0, -y) + Math.min(0, picture.clientHeight - y - height));
}

overlay.addEventListener("pointerdown", (event) => Object.assign(state, { drag: [event.clientX, event.clientY], hasDragged: false }));
overlay.addEventListener("pointermove", (event) => {
  const [right, down] = state.drag && event.buttons ? [event.clientX - state.drag[0], event.clientY - state.drag[1]] : [0, 0];
  if (event.buttons && (state.hasDragged || Math.hypot(right, down) > 3)) {
    Object.assign(state, { drag: [event.clientX, event.clientY], hasDragged: true });
    pan(right, down);
  } else if (!state.isPinned) {
    state.spot = spotAt(event.offsetX, event.offsetY);
    highlight();
  }
});
overlay.addEventListener("click", (event) => {
  if (state.hasDragged) return;
  const [old, spot] = [state.spot, spotAt(event.offsetX, event.offsetY)];
  const isSame = state.isPinned && old?.pane === spot?.pane && old?.row === spot?.row && old?.column === spot?.column;
  state.spot = spot;
  pin(!isSame);
});
overlay.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
}, { passive: false });
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || (event.target === picker && event.key !== "Escape")) return;
  const pane = state.spot?.pane ?? panes[0];
  const [x, y] = state.spot ? areaOf(state.spot) : [picture.clientWidth / 2, picture.clientHeight / 2];
  const arrow = (/** @type {number} */ right, /** @type {number} */ down) => () => (event.shiftKey ? pan(-80 * right, -80 * down) : step(pane, right, down));
  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowLeft: arrow(-1, 0), ArrowRight: arrow(1, 0), ArrowUp: arrow(0, -1), ArrowDown: arrow(0, 1),
    "+": () => zoom(1.4, x, y), "=": () => zoom(1.4, x, y), "-": () => zoom(1 / 1.4, x, y), 0: fit,
    Enter: () => pin(!state.isPinned), Escape: () => pin(false),
    v: () => step(panes[(panes.indexOf(pane) + 1) % panes.length], 0, 0),
  };
  if (event.key in actions) event.preventDefault();
  actions[event.key]?.();
};
picker.oninput = pickThread;
window.onresize = draw;

for (const pane of panes) Object.assign(pane, { cells: [], numbers: pane.data.numbers && unpack(pane.data.numbers), image: rasterize(pane) });
byId("picker").hidden = panes[0].data.kind !== "owners";
byId("caption").textContent = figure.caption;
byId("legend").append(figure.meaning);
for (const [letter, label] of figure.legend) {
  const swatch = Object.assign(document.createElement("canvas"), { width: 22, height: 14 });
  const { mark, rgb } = LOOKS[letter.charCodeAt(0)];
  Object.assign(pen(swatch), { fillStyle: `rgb(${rgb})` }).fillRect(0, 0, 22, 14);
  drawMark(pen(swatch), mark, [0, 0, 22, 14]);
  byId("legend").append(swatch, label);
}
fit();
