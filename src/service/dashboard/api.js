// The service's JSON routes. Only the members that the pages use are declared.

/** @typedef {{scannedRows: number, loadBytes: number}} Load */

/**
 * @typedef {object} Job
 * @property {string} Name
 * @property {string} Status
 * @property {string} Health
 * @property {string} Comment
 * @property {string} ExecuteSql
 * @property {string} JobRuntimeMsg
 * @property {?{reason: string, msg: string}} ErrorMsg
 * @property {Load} LoadStatistic
 * @property {?number} LagSeconds
 * @property {?number} RetainedBytes
 * @property {Record<string, number>} TableCounts
 * @property {number} RowsCopied
 * @property {number} RowsEstimated
 */

/**
 * @typedef {object} Table
 * @property {string} SourceSchema
 * @property {string} SourceTable
 * @property {string} State
 * @property {string} Note
 * @property {number} RowsCopied
 * @property {number} RowsEstimated
 * @property {?number} EtaSeconds
 */

/**
 * @typedef {object} Task
 * @property {?({splitId: string} | {splitId: string}[])} RunningOffset
 * @property {string} Status
 * @property {string} StartTime
 * @property {string} ErrorMsg
 * @property {Load} LoadStatistic
 */

/**
 * @typedef {object} Cache
 * @property {string} CATALOG_NAME
 * @property {string} ENTRY_NAME
 * @property {number} ESTIMATED_SIZE
 * @property {number} HIT_COUNT
 * @property {number} MISS_COUNT
 * @property {number} LOAD_FAILURE_COUNT
 * @property {number} EVICTION_COUNT
 */

/** @typedef {{Time: number, Rows: number, LagSeconds: ?number, RetainedBytes: ?number}} Sample */

const PATIENCE_MILLISECONDS = 15000;

/**
 * Gives null if there is no such thing.
 * @param {string} path
 */
async function get(path) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), PATIENCE_MILLISECONDS);
  try {
    // Relative, for a proxy's sake, but without any login that was typed into the address.
    const url = new URL(path, location.origin + location.pathname);
    const response = await fetch(url.href, { signal: timeout.signal });
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(await response.text());
    return await response.json();
  } finally {
    clearTimeout(timer);
  }
}

/** @returns {Promise<Job[]>} */
export const getJobs = () => get("api/jobs");

/** @returns {Promise<Cache[]>} */
export const getCaches = () => get("api/caches");

/** @type {(job: string) => Promise<Sample[]>} */
export const getHistory = (job) => get(`api/history/${encodeURIComponent(job)}`);

/**
 * @param {string} job
 * @param {string} match
 * @param {number} limit
 * @returns {Promise<?(Job & {Tables: Table[], Tasks: Task[]})>}
 */
export function getJob(job, match, limit) {
  const choice = `match=${encodeURIComponent(match)}&limit=${limit}`;
  return get(`api/jobs/${encodeURIComponent(job)}?${choice}`);
}
