// Stacked bars, one for each hour.

import { h } from "./dom.js";
import { clock } from "./format.js";

/**
 * @param {object} plot
 * @param {string} plot.title
 * @param {string} plot.headline
 * @param {string} plot.note
 * @param {[string, string]} plot.series The names of the lower and the upper part.
 * @param {[hour: number, lower: number, upper: number][]} plot.bars
 * @param {(value: number) => string} format
 */
export function drawPlot({ title, headline, note, series, bars }, format) {
  const peak = Math.max(...bars.map(([, lower, upper]) => lower + upper));
  const part = (/** @type {string} */ name, /** @type {number} */ value) => {
    const element = h("span", name);
    element.style.height = `${(100 * value) / peak}%`;
    return value > 0 && element;
  };
  const columns = bars.map(([hour, lower, upper]) => {
    const tip = `${clock(hour)}: ${format(lower)} ${series[0]}, ${format(upper)} ${series[1]}`;
    return h("div", { title: tip }, part("upper", upper), part("lower", lower));
  });
  const legend = ["lower", "upper"].map((name, index) =>
    h("span", {}, h("i", name), series[index]),
  );
  const ticks = [clock(bars[0][0]), clock(bars[bars.length / 2][0]), "now"];
  return h(
    "figure",
    "card plot",
    h("figcaption", "line", h("span", "muted grow", title), h("span", "legend", legend)),
    h("p", {}, h("strong", {}, headline), " ", h("span", "muted", note)),
    h("small", "peak", peak ? `${format(peak)} an hour` : "Nothing in the last day"),
    h("div", { className: "bars", role: "img", ariaLabel: `${title}, by hour` }, columns),
    h(
      "div",
      "ticks",
      ticks.map((tick) => h("small", {}, tick)),
    ),
  );
}
