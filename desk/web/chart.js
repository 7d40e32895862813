// A list's verdicts over time and by source.

import { desk } from "./api.js";
import { make } from "./dom.js";
import { reading } from "./verdict.js";
import { counted, number } from "./words.js";

const DAY_SECONDS = 86_400;
/** A few periods should not become slabs. */
const LEAST_PLACES = 12;
const KINDS = ["flagged", "no_verdict", "others"];

const total = (counts) => counts.flagged + counts.no_verdict + counts.others;
const told = (counts) => `${number(counts.flagged)} of ${counted(total(counts), "article")}`;

/** `side` is the length that the counts set, as a share of `most`. */
function stack(counts, side, most) {
  return KINDS.filter((kind) => counts[kind] > 0).map((kind) => {
    const part = make(`span.${kind}`);
    part.style[side] = `${(100 * counts[kind]) / most}%`;
    return part;
  });
}

function overTime({ periods, step_seconds: step }) {
  const [first, last] = [periods[0].start, periods.at(-1).start];
  const format = step < DAY_SECONDS ? { month: "short", day: "numeric", hour: "numeric" } : { year: "numeric", month: "short", day: "numeric" };
  const name = (start) => new Date(start * 1000).toLocaleString([], format);
  const [places, most] = [(last - first) / step + 1, Math.max(...periods.map(total))];
  const bars = periods.map((period) => {
    const bar = make("div.column", { title: `From ${name(period.start)}: ${told(period)}` }, stack(period, "height", most));
    Object.assign(bar.style, { left: `${(100 * (period.start - first)) / step / places}%`, width: `${100 / places}%` });
    return bar;
  });
  const plot = make("div", {}, make("div.columns", { role: "img", ariaLabel: bars.map(({ title }) => title).join(". ") }, bars),
    make("div.axis.quiet", {}, make("span", {}, name(first)), last > first && make("span", {}, name(last))));
  plot.style.width = `max(${(100 * places) / Math.max(places, LEAST_PLACES)}%, ${last > first ? 15 : 7}rem)`;
  return make("figure", {}, make("figcaption", {}, "Over time ", make("span.quiet", {}, `up to ${counted(most, "article")} a bar`)), plot);
}

function bySource({ sources }, linkFor) {
  const most = Math.max(...sources.map(total));
  const row = (source) => make("li", {},
    make("a", { href: linkFor(source.name), dir: "auto", title: source.name }, source.name),
    make("span.lying", { ariaHidden: "true" }, stack(source, "width", most)),
    make("span.quiet.number", {}, `${number(source.flagged)} of ${number(total(source))}`));
  return make("figure", {}, make("figcaption", {}, "By source"), make("ul", {}, sources.map(row)));
}

/**
 * Nothing where there is only one bar to show.
 * @type {(chart: object, linkFor: (source: string) => string) => unknown}
 */
export function charts(chart, linkFor) {
  const names = [reading(desk.labels[1]), reading(null), reading(desk.labels[0])];
  return (chart.periods.length > 1 || chart.sources.length > 1) && [
    overTime(chart), chart.sources.length > 0 && bySource(chart, linkFor),
    make("p.key.quiet", {}, KINDS.map((kind, place) => make("span", {}, make(`span.swatch.${kind}`), names[place]))),
  ];
}
