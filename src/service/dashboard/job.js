// The page of one job.

import { getHistory, getJob } from "./api.js";
import { chart } from "./chart.js";
import { box, html } from "./dom.js";
import { bytes, count, seconds } from "./format.js";
import { badge, jobCard, progressBar, table, tableTotal } from "./parts.js";

const TABLES_SHOWN = 100;
const TASKS_SHOWN = 10;

/** @param {import("./api.js").Sample[]} samples */
function charts(samples) {
  const rates = samples.slice(1).map((sample, i) => ({
    time: sample.Time,
    value: (1000 * Math.max(sample.Rows - samples[i].Rows, 0)) / (sample.Time - samples[i].Time),
  }));
  const lags = samples.map((sample) => ({ time: sample.Time, value: sample.LagSeconds }));
  const logs = samples.map((sample) => ({ time: sample.Time, value: sample.RetainedBytes }));
  return box("grid",
    chart("Rows per second", rates, count),
    chart("Lag", lags, seconds),
    chart("Log retained on the source", logs, bytes));
}

/**
 * @param {import("./api.js").Table[]} tables
 * @param {number} total
 */
function tableCard(tables, total) {
  const filter = { type: "search", placeholder: "Find a table", "aria-label": "Find a table" };
  return html("section", { class: "card", id: "tables" },
    box("row spread", html("h2", {}, "Tables"), html("input", filter)),
    table(tables, [
      ["Table", "prose", (row) => html("div", {},
        html("span", { class: "faint" }, `${row.SourceSchema}.`), row.SourceTable,
        row.Note !== "" && box("faint", row.Note))],
      ["State", "", (row) => badge(row.State)],
      ["Copy", "wide optional", (row) => progressBar(row.State, row)],
      ["Rows copied", "number", (row) => count(row.RowsCopied)],
      ["Estimated", "number optional", (row) => count(row.RowsEstimated)],
      ["Time left", "number optional", (row) => row.State === "COPYING" && seconds(row.EtaSeconds)],
    ]),
    tables.length < total && box("faint",
      `Showing ${count(tables.length)} of ${count(total)}, those that need attention first.`));
}

/** @param {import("./api.js").Task} task */
function workOf(task) {
  const split = [task.RunningOffset].flat()[0]?.splitId;
  if (!split) return "Reach the source and the destination";
  return split === "binlog-split" ? "Apply the log" : `Chunk ${split}`;
}

/** @param {import("./api.js").Task[]} tasks */
function taskCard(tasks) {
  return html("section", { class: "card", id: "tasks" },
    html("h2", {}, "Recent tasks"),
    tasks.length === 0 ? box("faint", "None since the service started.") : table(tasks, [
      ["Task", "prose", (task) => html("div", {}, workOf(task), box("faint", task.ErrorMsg))],
      ["Status", "", (task) => badge(task.Status)],
      ["Started (UTC)", "optional", (task) => task.StartTime],
      ["Rows", "number", (task) => count(task.LoadStatistic.scannedRows)],
      ["Size", "number optional", (task) => bytes(task.LoadStatistic.loadBytes)],
    ]));
}

/**
 * @param {string} name
 * @param {string} match a part of the names of the tables to show
 */
export async function jobPage(name, match) {
  const [job, samples] = await Promise.all([getJob(name, match, TABLES_SHOWN), getHistory(name)]);
  const back = html("a", { href: "#" }, "← All jobs");
  if (job === null) {
    return html("div", {}, back, box("card", html("h1", {}, `There is no job named ${name}`)));
  }
  return html("div", { "data-job": name },
    back,
    jobCard(job, html("h1", {}, name)),
    charts(samples),
    tableCard(job.Tables, tableTotal(job)),
    taskCard(job.Tasks.slice(0, TASKS_SHOWN)),
    box("card", html("h2", {}, "Definition"), html("pre", {}, job.ExecuteSql)));
}
