import * as Plot from "@observablehq/plot";
import { most } from "../analysis/collections";
import { unbeaten, type Value } from "../analysis/value";
import { dollars, number } from "../ui/words";
import { ACCENT, clipped, type Draw, INK, MUTED, PAPER, PLOT_STYLE, textWidth } from "./chart";

const HEIGHT = 270;
const MARGINS = { marginLeft: 38, marginRight: 16, marginTop: 14, marginBottom: 26 };

interface Dot {
  usd: number;
  speed: number;
  name: string;
}

/** Puts each name on the first free side of its dot. A name with no room is left to the tooltip. */
function labels(dots: Dot[], width: number, topUsd: number, topSpeed: number): Plot.Markish[] {
  const xOf = (dot: Dot) =>
    MARGINS.marginLeft + (dot.usd / topUsd) * (width - MARGINS.marginLeft - MARGINS.marginRight);
  const yOf = (dot: Dot) => (1 - dot.speed / topSpeed) * (HEIGHT - MARGINS.marginTop - MARGINS.marginBottom);
  const taken = dots.map((dot) => ({ x: xOf(dot), y: yOf(dot), half: 4 }));
  return dots.map((dot) => {
    const text = clipped(dot.name, width / 2, 12);
    const half = textWidth(text, 12) / 2;
    const places = [
      [0, -15],
      [half + 8, 0],
      [0, 15],
      [-half - 8, 0],
      [half - 6, -15],
      [6 - half, -15],
    ] as const;
    for (const [dx, dy] of places) {
      const box = { x: xOf(dot) + dx, y: yOf(dot) + dy, half };
      if (box.x - half < MARGINS.marginLeft || box.x + half > width) continue;
      if (taken.some((other) => Math.abs(other.x - box.x) < other.half + half && Math.abs(other.y - box.y) < 13))
        continue;
      taken.push(box);
      return Plot.text([dot], {
        x: "usd",
        y: "speed",
        text: () => text,
        dx,
        dy,
        fill: INK,
        stroke: PAPER,
        ariaHidden: "true",
      });
    }
    return null;
  });
}

export function priceAndSpeed(values: Value[]): Draw {
  const dots = values.map((value) => ({
    usd: value.usd,
    speed: value.speed.value,
    name: value.set.name,
    wise: unbeaten(value, values),
    words: `${value.set.name}: ${dollars(value.usd)}, ${number(value.speed.value)} tokens/s`,
  }));
  const topUsd = most(dots.map((dot) => dot.usd)) * 1.1;
  const topSpeed = most(dots.map((dot) => dot.speed)) * 1.12;
  const at = { x: "usd", y: "speed" };
  const frontier = dots.filter((dot) => dot.wise).sort((a, b) => a.usd - b.usd);
  return (width) =>
    Plot.plot({
      width,
      height: HEIGHT,
      ...MARGINS,
      style: { ...PLOT_STYLE, color: MUTED },
      x: { label: null, domain: [0, topUsd], tickFormat: dollars, ticks: width / 110 },
      y: { label: null, domain: [0, topSpeed], grid: true, ticks: 5, tickSize: 0 },
      color: { type: "identity" },
      marks: [
        Plot.ruleY([0]),
        Plot.line(frontier, { ...at, stroke: ACCENT, strokeOpacity: 0.35, strokeDasharray: "3 4", ariaHidden: "true" }),
        labels(dots, width, topUsd, topSpeed),
        Plot.dot(dots, {
          ...at,
          r: 5,
          fill: (dot) => (dot.wise ? ACCENT : PAPER),
          stroke: (dot) => (dot.wise ? ACCENT : MUTED),
          strokeWidth: 1.5,
          title: "words",
          ariaLabel: "words",
          tip: { fill: PAPER },
        }),
      ],
    });
}
