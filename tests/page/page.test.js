import assert from "node:assert/strict";
import { after, test } from "node:test";
import { close, open } from "./browser.js";

after(close);

/** @typedef {import("playwright-core").Page} Page */
const detail = (/** @type {Page} */ page) => page.innerText("#detail");
const pixels = (/** @type {Page} */ page, id = "picture") => page.$eval(`canvas#${id}`, (canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());

/** @param {Page} page @param {string[]} keys */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const SWIZZLED = ["Sw<3,3,3> o (8,64):(64,1)", "--dtype=f16", "--vectorize=8"];

test("a cell and its partner are described from either view", async () => {
  const { page, faults } = await open(...SWIZZLED);
  await press(page, "ArrowDown", "ArrowDown");
  assert.equal(await detail(page), "Logical: coordinate (1, 0) is at offset 72..79, byte 144, bank 4\nMemory: offset 72 holds (1, 0..7), byte 144, bank 4");
  await press(page, "v");
  assert.equal(await detail(page), "Memory: offset 64 holds (1, 8..15), byte 128, bank 0\nLogical: coordinate (1, 8) is at offset 64..71, byte 128, bank 0");
  assert.deepEqual(faults, []);
});

test("partners are found across panels, in shared slots and at huge offsets", async () => {
  const panels = (await open("TensorNCHW", "--extent=1,2,3,2")).page;
  await press(panels, "ArrowDown", ...Array(6).fill("v"), ...Array(8).fill("ArrowRight"));
  assert.equal(await detail(panels), "Memory: offset 8 holds (0, 0, 2, 1)\nLogical (_,_,2,1): coordinate (0, 0) is at offset 8");
  const shared = (await open("(2,3):(2,1)")).page;
  await press(shared, "ArrowDown", "ArrowDown");
  assert.match(await detail(shared), /offset 2 holds \(0, 2\)\+1/);
  const huge = (await open("2:1152921504606846977", "--dtype=8")).page;
  await press(huge, "ArrowRight", "ArrowRight");
  assert.match(await detail(huge), /offset 1152921504606846977, byte 1152921504606846977, bank 0/);
});

test("the pointer lights a cell, and a click pins it", async () => {
  const { page } = await open(...SWIZZLED);
  const unlit = await pixels(page, "overlay");
  await page.mouse.move(120, 150);
  const first = await detail(page);
  assert.match(first, /^Logical: coordinate .*\nMemory: offset/);
  assert.notEqual(await pixels(page, "overlay"), unlit);
  await page.mouse.click(120, 150);
  await page.mouse.move(400, 200);
  assert.equal(await detail(page), `Pinned. ${first}`);
  await press(page, "Escape");
  await page.mouse.move(401, 200);
  assert.notEqual(await detail(page), first);
});

test("zoom and pan work by pointer and by keyboard, and 0 undoes them", async () => {
  const { page } = await open(...SWIZZLED);
  const fitted = await pixels(page);
  const wheel = async () => {
    await page.mouse.wheel(0, -300);
    await page.waitForTimeout(300);
  };
  const drag = async () => {
    await page.mouse.down();
    await page.mouse.move(360, 240);
    await page.mouse.up();
  };
  for (const move of [wheel, drag, () => press(page, "+"), () => press(page, "Shift+ArrowLeft")]) {
    await page.mouse.move(300, 200);
    await move();
    assert.ok((await pixels(page)) !== fitted);
    await press(page, "0");
    assert.ok((await pixels(page)) === fitted);
  }
});

test("picking a thread lights its elements", async () => {
  const { page, faults } = await open("make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (1,8))");
  await page.fill("#thread", "69");
  assert.equal(await detail(page), "Thread 69 has 16 cells.");
  await press(page, "Escape");
  await page.focus("#overlay");
  await press(page, "ArrowDown", "Enter");
  assert.equal(await detail(page), "Pinned. A: 16 × 16 (M × K): (0, 0) is held by T0,32,..,224 V0\nThread 0 has 16 cells.");
  assert.deepEqual(faults, []);
});

test("a thread's cells are found even where their labels leave it out", async () => {
  const { page } = await open("tv((16,16):(1,1),(8,4))");
  await page.fill("#thread", "15");
  assert.equal(await detail(page), "Thread 15 has 16 cells.");
});

test("a slot's partners are all the elements that share it, in any block of a large tile", async () => {
  const { page, faults } = await open("(40,40):(1,3)", "--view=memory");
  await press(page, "ArrowDown", "v", ...Array(3).fill("ArrowRight"));
  assert.equal(await detail(page), "Memory: offset 3 holds (0, 1)+1\nLogical: coordinate (0, 1) is at offset 3\nLogical: coordinate (3, 0) is at offset 3");
  await press(page, ...Array(9).fill("ArrowDown"), ...Array(9).fill("ArrowRight"));
  assert.equal(await detail(page), "Memory: offset 156 holds (39, 39)\nLogical: coordinate (39, 39) is at offset 156");
  assert.deepEqual(faults, []);
});

test("a copy's source and destination show the same element", async () => {
  const { page } = await open("SM75_U32x4_LDSM_N");
  await press(page, "ArrowDown");
  assert.match(await detail(page), /^S: .* is held by T0 V0\nD: .* is held by T0 V0$/);
});

test("a comparison shows both sides of a cell", async () => {
  const { page } = await open("compare", "(2,2):(1,2)", "(2,2):(2,1)");
  await press(page, "ArrowDown", "ArrowDown");
  assert.equal(await detail(page), "A: coordinate (1, 0) is at offset 1\nB: coordinate (1, 0) is at offset 2");
});

test("a user's text stays text", async () => {
  const text = "size(4):1 # </title></h1><script>throw 1</script> DATA SCRIPT";
  const { page, faults } = await open(`tv((4,2), (4,2)) # ${text}`);
  assert.ok((await page.innerText("h1")).endsWith(text));
  assert.deepEqual(faults, []);
});
