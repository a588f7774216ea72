import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { answer, close, open, write } from "./browser.js";

after(close);

/** @typedef {import("playwright-core").Page} Tab */
// This name is only used in functions that run inside the browser, where it is the page's own state.
const page = /** @type {import("../../src/render/page/page.js").Page} */ ({});

const SWIZZLED = ["Sw<3,3,3> o (64,64):(64,1)", "--dtype=f16"];
const MMA = ["make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2), (32,32,16))"];
const BANKS = ["banks", "(128,64):(64,1)", "--dtype=f16", "--write=rows(16)", "--read=ldmatrix"];

const lines = (/** @type {Tab} */ tab, id = "detail") => tab.$$eval(`#${id} p`, (all) => all.map((line) => line.textContent));
const frames = (/** @type {Tab} */ tab) => tab.evaluate(() => page.views.map((view) => view.frame()));
const settle = (/** @type {Tab} */ tab) => tab.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** @param {Tab} tab @param {string[]} keys */
async function press(tab, ...keys) {
  for (const key of keys) await tab.keyboard.press(key);
}

/** @param {Tab} tab @param {string} text */
async function go(tab, text) {
  await tab.fill("#go", text);
  await press(tab, "Enter");
}

/** The middle of a cell in the window, once it has been scrolled into sight. @param {Tab} tab @param {number[]} place view, row and column @returns {Promise<[number, number]>} */
function pointOf(tab, ...place) {
  return tab.evaluate(([number, row, column]) => {
    const view = page.views[number];
    view.reveal(row * view.pane.columns.count + column);
    const [{ x, y, across, down }, { left, top }] = [view.frame(), view.overlay.getBoundingClientRect()];
    return /** @type {[number, number]} */ ([left + x + (column + 0.5) * across, top + y + (row + 0.5) * down]);
  }, place);
}

/** How many pixels have one of the theme's colours on each view's canvas. @param {Tab} tab @param {"picked" | "rival" | "paper"} name */
function pixelsOf(tab, name, canvas = /** @type {"picture" | "overlay"} */ ("picture")) {
  return tab.evaluate(([name, canvas]) => page.views.map((view) => {
    const { width, height } = view[canvas];
    const data = view[canvas].getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    const color = [1, 3, 5].map((at) => parseInt(page.theme[name].slice(at, at + 2), 16));
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += Number(data[at + 3] > 0 && color.every((part, k) => Math.abs(part - data[at + k]) < 24));
    return count;
  }), /** @type {const} */ ([name, canvas]));
}

/** Every text that a redraw puts on the first view's canvas, all of which must lie inside it. @param {Tab} tab */
function drawnTexts(tab) {
  return tab.evaluate(() => {
    const [texts, { picture }, { fillText }] = [/** @type {string[]} */ ([]), page.active, CanvasRenderingContext2D.prototype];
    CanvasRenderingContext2D.prototype.fillText = function (/** @type {string} */ text, /** @type {number} */ x, /** @type {number} */ y) {
      if (this.canvas === picture && x > 0 && y > 0 && x < picture.clientWidth && y < picture.clientHeight) texts.push(text);
    };
    page.active.isStale = true;
    page.draw();
    CanvasRenderingContext2D.prototype.fillText = fillText;
    return texts;
  });
}

for (const viewport of [{ width: 1366, height: 650 }, { width: 800, height: 600 }]) {
  /** A test of the page for `args`, in which nothing may go wrong. @param {string} name @param {string[]} args @param {(tab: Tab) => Promise<unknown>} check */
  const on = (name, args, check, options = {}) => test(name, async () => {
    const { page: tab, faults } = await open(args, { viewport, ...options });
    await check(tab);
    assert.deepEqual(faults, []);
    await tab.close();
  });

  describe(`in a window of ${viewport.width} × ${viewport.height}`, () => {
    for (const args of [SWIZZLED, MMA, ["SM75_U32x4_LDSM_N"], ["compare", "(16,32):(32,1)", "(16,32):(1,16)"], BANKS]) {
      on(`${args[0]} opens with labels, and fills the window`, args, async (tab) => {
        const all = await frames(tab);
        assert.ok(all.every(({ size }) => size >= 7.5), JSON.stringify(all));
        assert.ok(all.reduce((area, { width, height }) => area + width * height, 0) > 0.33 * viewport.width * viewport.height);
        assert.ok(await tab.evaluate(() => document.documentElement.scrollHeight <= innerHeight && document.documentElement.scrollWidth <= innerWidth));
      });
    }

    on("numbers and the ruler stay at the edge when zoomed in", SWIZZLED, async (tab) => {
      await go(tab, "3000");
      await press(tab, "v", "+", "+");
      assert.deepEqual(await lines(tab), [answer([...SWIZZLED, "--at=46,8"])]);
      const texts = await drawnTexts(tab);
      for (const text of ["(46, 8)", "5888", "112", "bank", "28"]) assert.ok(texts.includes(text), `${text} among ${texts}`);
    });

    on("differences show at every zoom", ["compare", "Sw<3,3,3> o (128,64):(64,1)", "Sw<2,3,3> o (128,64):(64,1)"], async (tab) => {
      await go(tab, "5,5");
      for (const key of ["0", "+", "+", "+", "+"]) {
        await press(tab, key);
        assert.ok((await pixelsOf(tab, "picked")).every((count) => count > 500), key);
        assert.match(await tab.innerText("#verdict"), /different at \(4,0\)/);
      }
    });

    on("one marked element shows in a whole large tile", ["(512,512):(512,1)", "--at=300,77"], async (tab) => {
      assert.ok((await drawnTexts(tab)).includes("153677"));
      await tab.click("#fit");
      assert.ok((await pixelsOf(tab, "picked")).every((count) => count > 20));
    });

    on("a view shows one panel, and follows an element to another", ["TensorNHWC", "--extent=2,8,8,32"], async (tab) => {
      assert.equal(await tab.locator("main section").count(), 2);
      await tab.mouse.move(...await pointOf(tab, 1, 3, 2));
      assert.deepEqual(await lines(tab), ["(0,0,1,18) is at offset 50"]);
      assert.equal(await tab.inputValue("section select"), "(_,_,1,18)");
      await press(tab, "v", "]");
      assert.deepEqual(await lines(tab), ["(0,0,1,19) is at offset 51"]);
    });

    on("a lane names its rivals, and their elements are framed", BANKS, async (tab) => {
      await tab.mouse.move(...await pointOf(tab, 0, 12, 5));
      const rivals = [8, 9, 10, 11, 13, 14, 15].map((lane) => `${lane} at (${lane},0)`).join(", ");
      assert.deepEqual(await lines(tab), ["Lane 12 takes (12,0) to (12,7) at byte 1536, bank 0-3, in phase 1.", `It collides with lanes ${rivals}.`]);
      assert.deepEqual((await pixelsOf(tab, "rival", "overlay")).map((count) => count > 100), [true, false, true]);
      assert.ok(await tab.$eval("#readout", (readout) => readout.scrollHeight <= readout.clientHeight));
      if (process.env.RECORD && viewport.width > 1000) await tab.screenshot({ path: "../../docs/page.png" });
      await tab.mouse.move(...await pointOf(tab, 1, 12, 0));
      assert.equal((await lines(tab))[1], "It collides with no other lane.");
      await go(tab, "2,3");
      assert.ok((await lines(tab)).includes("read ldmatrix: lane 2 takes (2,3)"));
    });

    on("any holder can be lit, in place of the one given", [...MMA, "--thread=3"], async (tab) => {
      assert.match((await lines(tab, "held"))[0] ?? "", /^T3 holds in A/);
      await tab.fill("#thread", "37");
      assert.deepEqual(await lines(tab, "held"), answer([...MMA, "--thread=37"]).split("\n").slice(-3));
      assert.deepEqual(await pixelsOf(tab, "picked"), [0, 0, 0]);
      await tab.mouse.click(...await pointOf(tab, 1, 2, 1));
      assert.deepEqual([await tab.inputValue("#thread"), await lines(tab)], ["37", ["B(1,2) is held by T5 V0, T37 V0"]]);
      await tab.click("#detail button");
      assert.equal(await tab.inputValue("#thread"), "5");
    });

    on("a thread that no label has room for is found", ["tv((16,16):(1,1),(8,4))"], async (tab) => {
      await go(tab, "7,1");
      await tab.getByText("T15 V0").click();
      assert.equal((await lines(tab, "held"))[0]?.split(", ").length, 16);
    });

    on("each element of a vector has the command line's answer", ["Sw<2,0,3> o (8,8):(8,1)", "--dtype=f32", "--vectorize=4"], async (tab) => {
      await tab.mouse.move(...await pointOf(tab, 0, 3, 1));
      assert.deepEqual(await lines(tab), [4, 5, 6, 7].map((column) => answer(["Sw<2,0,3> o (8,8):(8,1)", "--dtype=f32", `--at=3,${column}`])));
    });

    on("layouts of two extents are paired by index", ["compare", "(8,4):(4,1)", "(4,8):(8,1)"], async (tab) => {
      await tab.mouse.move(...await pointOf(tab, 0, 7, 2));
      assert.deepEqual(await lines(tab), ["A(7,2) is at offset 30", "B(3,5) is at offset 29"]);
    });

    on("the picture cannot be lost, and refits", SWIZZLED, async (tab) => {
      const isFull = async () => (await frames(tab)).every(({ x, y, left, top, across, down, width, height }) =>
        x <= left && y <= top && x + 64 * across >= left + width - 1 && y + 64 * down >= top + height - 1 && width > 150);
      for (const to of [0, 3000]) {
        await tab.mouse.move(...await pointOf(tab, 0, 5, 5));
        await tab.mouse.down();
        await tab.mouse.move(to, to, { steps: 3 });
        await tab.mouse.up();
        assert.ok(await isFull());
      }
      for (let count = 0; count < 9; count++) await tab.click("#out");
      await tab.setViewportSize({ width: 620, height: 700 });
      await settle(tab);
      assert.ok(await isFull() && (await frames(tab)).every(({ isCropped }) => !isCropped));
      await tab.mouse.move(...await pointOf(tab, 0, 5, 5));
      await tab.mouse.wheel(0, -400);
      await tab.waitForFunction(() => page.views[0].frame().isCropped);
    });

    on("any element is a few keys away", ["(1024,800):(1,1024)"], async (tab) => {
      await press(tab, "g");
      await tab.keyboard.type("(1000, 777)\n");
      assert.deepEqual(await lines(tab), ["(1000,777) is at offset 796648"]);
      assert.ok((await drawnTexts(tab)).includes("796648"));
      await press(tab, "v");
      assert.ok((await drawnTexts(tab)).includes("(1000, 777)"));
      for (const [keys, start] of /** @type {const} */ ([[["v", "Home"], "(1000,0)"], [["End"], "(1000,799)"], [["PageDown", "PageDown", "PageDown"], "(1023,799)"], [["Control+Home"], "(0,0)"]])) {
        await press(tab, ...keys);
        assert.ok((await lines(tab))[0]?.startsWith(start), start);
      }
      await go(tab, "1024,0");
      assert.deepEqual(await lines(tab), ["This picture has no coordinate 1024,0."]);
    });

    on("a tap keeps a cell, and two fingers zoom", SWIZZLED, async (tab) => {
      const [x, y] = await pointOf(tab, 0, 6, 4);
      await tab.touchscreen.tap(x, y);
      assert.deepEqual(await lines(tab), [answer([...SWIZZLED, "--at=6,4"])]);
      const [[before], fingers] = [await frames(tab), await tab.context().newCDPSession(tab)];
      for (const [type, apart] of /** @type {const} */ ([["touchStart", 20], ["touchMove", 40], ["touchMove", 60]])) {
        await fingers.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y, id: 0 }, { x: x + apart, y, id: 1 }] });
      }
      await tab.waitForFunction((across) => page.views[0].frame().across > 1.5 * across, before.across);
    }, { hasTouch: true });
  });
}

test("a slot lists all its elements, or says that it has none", async () => {
  const { page: tab } = await open(["(3,3):(4,0)"]);
  await tab.mouse.move(...await pointOf(tab, 1, 0, 4));
  assert.deepEqual(await lines(tab), [0, 1, 2].map((column) => `(1,${column}) is at offset 4`));
  await press(tab, "ArrowRight");
  assert.deepEqual(await lines(tab), ["Nothing is at offset 5"]);
});

test("offsets past 2^53, and below 0, are exact", async () => {
  for (const [layout, offset] of [["2:1152921504606846977", "1152921504606846977"], ["2:-5", "-5"]]) {
    const { page: tab } = await open([layout, "--dtype=f32"]);
    await go(tab, offset);
    assert.deepEqual(await lines(tab), [answer([layout, "--dtype=f32", "--at=1"])]);
  }
});

test("every label and every answer is the command line's", async () => {
  const layout = ["Sw<2,1,3> o ((3,2),10):((23,100),2)", "--vectorize=2"];
  const { page: tab } = await open(layout);
  const [labels, offsets] = await tab.evaluate(() => {
    const { pane } = page.views[0];
    const cells = [...pane.marks.keys()];
    return [cells.map(pane.text), cells.flatMap((cell) => pane.entries(cell)).map((entry) => String(pane.facts[0].numbers().at(entry)))];
  });
  assert.deepEqual(labels, answer([...layout, "--format=csv"]).split(/[,\n]/));
  assert.deepEqual(offsets, JSON.parse(answer([layout[0], "--format=json"])).offsets.map(String));
});

test("nothing is claimed beyond what the picture holds", async () => {
  const { page: amd } = await open(["banks", "(64,64):(64,1)", "--dtype=f32", "--read=rows(16)", "--arch=gfx950"]);
  await go(amd, "0,40");
  assert.equal((await lines(amd))[0], "(0,40) is at offset 40");
  const { page: part } = await open([...MMA, "--window=4..7,2..9", "--thread=14"]);
  assert.equal((await lines(part, "held"))[0], "T14 holds in the part that is drawn of A: nothing");
  const edge = ["local_tile(make_identity_tensor((10,7)), (4,4), (2,1))", "--bound=10,7"];
  const { page: tab } = await open(edge);
  await go(tab, "3,3");
  assert.deepEqual(await lines(tab), [answer([...edge, "--at=3,3"])]);
});

test("many holders are named as the command line names them", async () => {
  const { page: tab } = await open(["SM90_64x8x16_F32F16F16_SS.A"]);
  await go(tab, "1,1");
  assert.deepEqual(await lines(tab), [answer(["SM90_64x8x16_F32F16F16_SS.A", "--at=1,1"])]);
});

test("a scroll bar follows the pointer", async () => {
  const { page: tab } = await open(SWIZZLED);
  const [[{ left, top, width, height }], box] = [await frames(tab), await tab.locator(".overlay").first().boundingBox()];
  await tab.mouse.move(left + 20, (box?.y ?? 0) + top + height + 3);
  await tab.mouse.down();
  await tab.mouse.move(left + width, (box?.y ?? 0) + top + height + 3, { steps: 3 });
  assert.ok((await drawnTexts(tab)).includes("63"));
});

test("colours can be switched, and follow a dark theme", async () => {
  const { page: tab } = await open(MMA);
  const picture = () => tab.$eval(".picture", (canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
  const byThread = await picture();
  await tab.selectOption("#colors", "warp");
  assert.ok(await picture() !== byThread && (await tab.innerText("#legend")).startsWith("warp"));
  await tab.emulateMedia({ colorScheme: "dark" });
  await tab.waitForFunction(() => page.theme.paper === "#16181d");
  const names = await (await open(SWIZZLED)).page.$$eval("#colors option", (all) => all.map((option) => option.textContent));
  assert.deepEqual(names, ["column", "row", "offset", "bank", "none"]);
});

test("it works in a sandboxed frame", async () => {
  const [{ page: tab }, { url }] = [await open(["2:1"]), write(SWIZZLED)];
  writeFileSync(`${fileURLToPath(url)}.html`, `<iframe sandbox="allow-scripts" width="700" height="420" src="${url}"></iframe>`);
  await tab.goto(`${url}.html`);
  await tab.frameLocator("iframe").locator("body[aria-busy=false] .overlay").first().click({ position: { x: 40, y: 22 } });
  assert.match(await tab.frameLocator("iframe").locator("#detail").innerText(), /^\(0,0\) is at offset 0/);
});

test("pages are small", () => {
  assert.ok(write(SWIZZLED).bytes < 80_000);
  assert.ok(write(["Sw<3,3,7> o (1024,1024):(1024,1)", "--dtype=f16"]).bytes < 2_000_000);
});

test("a user's text stays text", async () => {
  const text = "size(4):1 # </title></h1><script>throw 1</script> $data$ $script$";
  const { page: tab, faults } = await open([`tv((4,2), (4,2)) # ${text}`]);
  assert.ok((await tab.innerText("h1")).endsWith(text));
  assert.deepEqual(faults, []);
});
