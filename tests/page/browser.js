// Opens tilescope's pages in Chromium. TILESCOPE names the binary, and Chromium is found on PATH.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const BINARY = process.env.TILESCOPE ?? "../../target/release/tilescope";
const folder = mkdtempSync(join(tmpdir(), "tilescope-"));
const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });

let count = 0;

/** What the command prints. @param {string[]} args */
export const answer = (args) => execFileSync(BINARY, args, { encoding: "utf8" }).trim();

/** Writes the page for these arguments, and gives its address and its size in bytes. @param {string[]} args */
export function write(args) {
  const file = join(folder, `${count++}.html`);
  const run = spawnSync(BINARY, [...args, "-o", file], { encoding: "utf8" });
  if (run.status !== 0 && run.status !== 1) throw new Error(run.error?.message ?? run.stderr);
  return { url: pathToFileURL(file).href, bytes: statSync(file).size };
}

/**
 * The page for these arguments, what went wrong in it, and the milliseconds until it was drawn.
 * @param {string[]} args
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(args, options = {}) {
  const { url, bytes } = write(args);
  const page = await browser.newPage({ viewport: { width: 1366, height: 650 }, offline: true, ...options });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(file|blob):/.test(request.url()) || faults.push(request.url()));
  const start = performance.now();
  await page.goto(url);
  await page.waitForSelector("body[aria-busy=false]", { timeout: 20_000 }).catch(() => Promise.reject(new Error(faults.join("\n"))));
  return { page, faults, bytes, ms: performance.now() - start };
}

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}
