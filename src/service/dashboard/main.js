// Shows the page that the address names, and keeps it current.

import { show } from "./dom.js";
import { jobPage } from "./job.js";
import { overviewPage } from "./overview.js";

const REFRESH_MILLISECONDS = 2000;

const page = /** @type {HTMLElement} */ (document.getElementById("page"));
const outage = /** @type {HTMLElement} */ (document.getElementById("outage"));

let match = "";
let latestTurn = 0;

// An answer that a later call has overtaken is thrown away.
async function refresh() {
  const turn = ++latestTurn;
  const job = new URLSearchParams(location.hash.slice(1)).get("job");
  document.title = job === null ? "Millrace" : `${job} · Millrace`;
  /** @type {Element | Error} */
  const outcome = await (job === null ? overviewPage() : jobPage(job, match)).catch((e) => e);
  if (turn !== latestTurn) return;
  outage.hidden = outcome instanceof Element;
  if (outcome instanceof Element) {
    show(page, outcome);
  } else {
    outage.textContent = `Millrace does not answer, so these figures are old. (${outcome.message})`;
  }
  setTimeout(() => turn === latestTurn && !document.hidden && refresh(), REFRESH_MILLISECONDS);
}

addEventListener("hashchange", () => {
  match = "";
  refresh();
});
page.addEventListener("input", (event) => {
  match = /** @type {HTMLInputElement} */ (event.target).value;
  refresh();
});
document.addEventListener("visibilitychange", refresh);
refresh();
