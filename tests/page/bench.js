// How long a 1024×1024 page takes to open, and how long each frame takes while the pointer moves.

import { close, open } from "./browser.js";

const { page, ms } = await open("Sw<3,3,7> o (1024,1024):(1024,1)", "--dtype=f16");
const frames = await page.evaluate(async () => {
  const times = [];
  for (let step = 0; step < 200; step++) {
    const start = performance.now();
    document.getElementById("overlay")?.dispatchEvent(new PointerEvent("pointermove", { clientX: 100 + 5 * step, clientY: 150 + 2 * step }));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b);
});
console.log(`opens in ${ms.toFixed(0)} ms; a frame takes ${frames[100].toFixed(1)} ms, and ${frames[190].toFixed(1)} ms at the 95th percentile`);
await close();
process.exitCode = ms < 2000 && frames[190] < 34 ? 0 : 1;
