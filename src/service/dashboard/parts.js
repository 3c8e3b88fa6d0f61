// What the pages have in common.

import { box, html } from "./dom.js";
import { bytes, count, seconds } from "./format.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./dom.js").Child} Child */

/** @type {Record<string, string>} */
const TONES = {
  OK: "good", LIVE: "good", SUCCESS: "good",
  COPYING: "busy", CATCHING_UP: "busy", RUNNING: "busy",
  RETRYING: "wary", SKIPPED: "wary",
  NEEDS_ACTION: "bad", NEEDS_RESYNC: "bad", FAILED: "bad",
};

/** @param {string} state */
const toneOf = (state) => TONES[state] || "calm";

/** @type {(state: string, text?: string) => Element} */
export const badge = (state, text = state) =>
  html("span", { class: `badge ${toneOf(state)}` }, text);

/** @type {(state: string, title: string, text: string) => Element} */
const notice = (state, title, text) =>
  html("p", { class: `notice ${toneOf(state)}` }, html("strong", {}, title), text);

/**
 * Never full while rows are still being copied, since the total is a guess.
 * @param {string} state
 * @param {{RowsCopied: number, RowsEstimated: number}} rows
 */
export function progressBar(state, rows) {
  const isCopied = state === "LIVE" || state === "CATCHING_UP";
  const share = isCopied ? 1 : Math.min(rows.RowsCopied / Math.max(rows.RowsEstimated, 1), 0.99);
  return html("progress",
    { class: toneOf(state), value: share.toFixed(3), "aria-label": "Copied" });
}

/** @param {Record<string, string>} named */
export function figures(named) {
  const pairs = Object.entries(named);
  return html("dl", { class: "figures" },
    ...pairs.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

/**
 * @template T
 * @param {T[]} rows
 * @param {[heading: string, classes: string, cell: (row: T) => Child][]} columns
 */
export function table(rows, columns) {
  const headings = columns.map(([heading, classes]) => html("th", { class: classes }, heading));
  const lines = rows.map((row) => html("tr", {},
    ...columns.map(([, classes, cell]) => html("td", { class: classes }, cell(row)))));
  return box("scroll",
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...lines)));
}

/** @type {(job: Job, ...states: string[]) => number} */
export const tablesIn = (job, ...states) =>
  states.reduce((sum, state) => sum + (job.TableCounts[state] || 0), 0);

/** @param {Job} job */
export const tableTotal = (job) => tablesIn(job, ...Object.keys(job.TableCounts));

/**
 * What is wrong, and what to do about it.
 * @param {Job} job
 * @returns {Child[]}
 */
function notices(job) {
  const stale = tablesIn(job, "NEEDS_RESYNC");
  const skipped = tablesIn(job, "SKIPPED");
  const typed = /^[a-z_]\w*$/i.test(job.Name) ? job.Name : `\`${job.Name.replace(/`/g, "``")}\``;
  return [
    job.ErrorMsg !== null && notice(job.Health, job.ErrorMsg.reason, job.ErrorMsg.msg),
    stale > 0 && notice("NEEDS_RESYNC", `${count(stale)} NEEDS_RESYNC`,
      `Such a table is frozen. Run RESYNC JOB ${typed} TABLE with its name.`),
    skipped > 0 && notice("SKIPPED", `${count(skipped)} SKIPPED`,
      "Such a table is not copied. Its note says why."),
  ];
}

/**
 * @param {Job} job
 * @param {Element} title
 */
export function jobCard(job, title) {
  const isLoading = tablesIn(job, "WAITING", "COPYING") > 0;
  return html("section", { class: "card" },
    box("row spread",
      box("row", title, badge(job.Health, job.Status === "FINISHED" ? job.Status : job.Health)),
      html("span", { class: "faint" }, job.JobRuntimeMsg || job.Comment)),
    ...notices(job),
    figures({
      "Tables live": `${count(tablesIn(job, "LIVE"))} of ${count(tableTotal(job))}`,
      "Rows applied": count(job.LoadStatistic.scannedRows),
      "Lag": seconds(job.LagSeconds),
      "Log retained": bytes(job.RetainedBytes),
    }),
    isLoading && progressBar("COPYING", job));
}
