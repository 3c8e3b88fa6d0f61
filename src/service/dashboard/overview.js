// The page of all jobs.

import { getCaches, getJobs } from "./api.js";
import { box, html } from "./dom.js";
import { bytes, count, seconds } from "./format.js";
import { figures, jobCard, table, tablesIn, tableTotal } from "./parts.js";

/** @typedef {import("./api.js").Job} Job */

const MOST_URGENT_FIRST = ["NEEDS_ACTION", "RETRYING", "OK", "STOPPED"];

const FIRST_JOB = `CREATE JOB shop ON STREAMING
FROM POSTGRES ('url' = 'postgres://app@localhost/shop', 'password' = '...')
TO DATABASE shop;`;

function welcome() {
  return box("card welcome",
    html("h1", {}, "No jobs yet"),
    html("p", {}, "A job copies a database and keeps the copy current. Open a prompt with ",
      html("code", {}, "millrace sql"), " or any MySQL client, and type:"),
    html("pre", {}, FIRST_JOB),
    html("p", { class: "faint" },
      "Put EXPLAIN before it to see the tables and any missing rights first. For MySQL or MariaDB, "
      + "write FROM MYSQL and a mysql:// URL. The job will appear here by itself."));
}

/** @param {Job[]} jobs */
function totals(jobs) {
  /** @param {(job: Job) => number} part */
  const sum = (part) => count(jobs.reduce((total, job) => total + part(job), 0));
  /** @param {(job: Job) => ?number} part */
  const most = (part) =>
    (jobs.every((job) => part(job) === null) ? null : Math.max(...jobs.map((j) => part(j) || 0)));
  return box("card large", figures({
    "Jobs OK": `${sum((job) => Number(job.Health === "OK"))} of ${count(jobs.length)}`,
    "Tables live": `${sum((job) => tablesIn(job, "LIVE"))} of ${sum(tableTotal)}`,
    "Longest lag": seconds(most((job) => job.LagSeconds)),
    "Most log retained": bytes(most((job) => job.RetainedBytes)),
  }));
}

/** @param {Job} job */
function linkedCard(job) {
  const link = html("a", { href: `#${new URLSearchParams({ job: job.Name })}` }, job.Name);
  return jobCard(job, html("h2", {}, link));
}

/** @param {import("./api.js").Cache[]} caches */
function cacheCard(caches) {
  return box("card", html("h2", {}, "Metadata caches"), table(caches, [
    ["Catalog", "prose", (cache) => cache.CATALOG_NAME],
    ["Cache", "", (cache) => cache.ENTRY_NAME],
    ["Size", "number", (cache) => count(cache.ESTIMATED_SIZE)],
    ["Hits", "number", (cache) => count(cache.HIT_COUNT)],
    ["Misses", "number", (cache) => count(cache.MISS_COUNT)],
    ["Failed loads", "number optional", (cache) => count(cache.LOAD_FAILURE_COUNT)],
    ["Evictions", "number optional", (cache) => count(cache.EVICTION_COUNT)],
  ]));
}

export async function overviewPage() {
  const [jobs, caches] = await Promise.all([getJobs(), getCaches()]);
  jobs.sort((a, b) => MOST_URGENT_FIRST.indexOf(a.Health) - MOST_URGENT_FIRST.indexOf(b.Health));
  return html("div", {},
    jobs.length === 0 ? welcome() : totals(jobs),
    ...jobs.map(linkedCard),
    caches.some((cache) => cache.MISS_COUNT > 0) && cacheCard(caches));
}
