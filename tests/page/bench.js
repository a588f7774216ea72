// How large a 1024×1024 page is, how long it takes to open, and how long a frame takes while the
// pointer moves and while it drags.

import { close, open } from "./browser.js";

let isMet = true;
for (const layout of ["Sw<3,3,7> o (1024,1024):(1024,1)", "(1000,1000):(1,1003)"]) {
  const { page, bytes, ms } = await open([layout, "--dtype=f16"]);
  const frames = async (/** @type {string} */ key) => {
    const times = await page.evaluate(async (key) => {
      const times = [];
      for (let step = 0; step < 100; step++) {
        const start = performance.now();
        const move = new PointerEvent("pointermove", { clientX: 100 + 5 * step, clientY: 150 + 2 * step });
        document.querySelector(".overlay")?.dispatchEvent(key ? new KeyboardEvent("keydown", { key, shiftKey: true, bubbles: true }) : move);
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
      }
      return times.sort((a, b) => a - b);
    }, key);
    return times[95];
  };
  const pointing = await frames("");
  await page.fill("#go", "500,500");
  await page.keyboard.press("Enter");
  const moving = await frames("ArrowDown");
  const figures = `${(bytes / 1e6).toFixed(2)} MB, opens in ${ms.toFixed(0)} ms`;
  console.log(`${layout}: ${figures}; 95% of frames take up to ${pointing.toFixed(0)} ms when pointing, and ${moving.toFixed(0)} ms when scrolling`);
  isMet &&= bytes < 2e6 && ms < 1000 && pointing < 34;
}
await close();
process.exitCode = isMet ? 0 : 1;
