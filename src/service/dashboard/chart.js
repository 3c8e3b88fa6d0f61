// One figure over time.

import { box, html, svg } from "./dom.js";
import { seconds } from "./format.js";

/** @typedef {{time: number, value: ?number}} Point */

const SIZE = 100;

/**
 * The stretches in which the figure was known, as x and y.
 * @param {Point[]} points
 * @param {number} span
 * @param {number} peak
 */
function stretchesOf(points, span, peak) {
  /** @type {number[][][]} */
  const stretches = [[]];
  for (const { time, value } of points) {
    if (value === null) {
      stretches.push([]);
    } else {
      const x = (SIZE * (time - points[0].time)) / (span || 1);
      stretches[stretches.length - 1].push([x, SIZE * (1 - value / (peak || 1))]);
    }
  }
  return stretches.filter((stretch) => stretch.length > 0);
}

/** @param {number[][]} stretch */
function draw(stretch) {
  const line = `M${stretch.map(([x, y]) => `${x.toFixed(2)} ${y.toFixed(2)}`).join("L")}h0`;
  return svg("g", {},
    svg("path", { class: "area", d: `${line}V${SIZE}H${stretch[0][0]}Z` }),
    svg("path", { class: "line", d: line }));
}

/**
 * @param {string} title
 * @param {Point[]} points oldest first, with times in milliseconds
 * @param {(value: ?number) => string} format
 */
export function chart(title, points, format) {
  const last = points[points.length - 1];
  const span = last ? last.time - points[0].time : 0;
  const peak = Math.max(0, ...points.map(({ value }) => value || 0));
  const stretches = stretchesOf(points, span, peak);
  const frame = { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", role: "img" };
  return html("figure", { class: "card" },
    html("figcaption", { class: "row spread" },
      title, html("strong", {}, format(last ? last.value : null))),
    svg("svg", { ...frame, "aria-label": title },
      svg("path", { class: "rule", d: `M0 0H${SIZE}M0 ${SIZE / 2}H${SIZE}M0 ${SIZE}H${SIZE}` }),
      ...stretches.map(draw)),
    stretches.length === 0
      ? box("faint", "Nothing measured")
      : box("row spread faint",
        html("span", {}, `Last ${seconds(span / 1000)}`),
        html("span", {}, `Peak ${format(peak)}`)));
}
