// Unpacks the figure, and starts the page.

import { inflate } from "./columns.js";
import { listen } from "./input.js";
import { Page } from "./page.js";
import { Pane } from "./pane.js";
import { pick } from "./view.js";

/** @type {import("./types.js").PageData} */
const figure = JSON.parse(pick("#figure").textContent ?? "");
const page = new Page(await Promise.all(figure.panes.map(async (pane) => new Pane(pane, await inflate(pane.bytes)))), figure.palette);
page.refit();
page.light(figure.thread);
listen(page);
// The browser tests ask the page where its cells are.
Object.assign(window, { page });
