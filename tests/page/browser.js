// Opens tilescope's pages in Chromium. TILESCOPE names the binary, and Chromium is found on PATH.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "tilescope-"));
const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });

/** The page for these arguments, what went wrong in it, and the milliseconds until it was drawn. @param {string[]} args */
export async function open(...args) {
  const file = join(folder, "page.html");
  const run = spawnSync(process.env.TILESCOPE ?? "../../target/release/tilescope", [...args, "-o", file], { encoding: "utf8" });
  if (run.status !== 0 && run.status !== 1) throw new Error(run.error?.message ?? run.stderr);
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, offline: true });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith("file:") || faults.push(request.url()));
  const start = performance.now();
  await page.goto(pathToFileURL(file).href);
  await page.waitForFunction(() => document.getElementById("detail")?.textContent);
  return { page, faults, ms: performance.now() - start };
}

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}
