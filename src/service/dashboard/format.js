// Figures as people read them. An unknown one is a dash.

const UNKNOWN = "–";

/** @param {?number} value */
export const count = (value) => (value === null ? UNKNOWN : Math.round(value).toLocaleString("en"));

/** @param {?number} value */
export function bytes(value) {
  if (value === null) return UNKNOWN;
  const units = ["B", "kB", "MB", "GB", "TB"];
  const step = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  const scaled = value / 1024 ** step;
  return `${scaled.toFixed(step > 0 && scaled < 10 ? 1 : 0)} ${units[step]}`;
}

/** @param {?number} value */
export function seconds(value) {
  if (value === null) return UNKNOWN;
  const minutes = Math.floor(value / 60);
  if (minutes === 0) return `${Math.floor(value)} s`;
  if (minutes < 60) return `${minutes} min ${Math.floor(value % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
