import { distinct, least, most } from "../analysis/collections";
import type { Cell, Figure } from "../data/types";
import { type Child, finding, note, strong } from "../ui/dom";
import { redrawn, type Section } from "../ui/section";
import { type Column, table } from "../ui/table";
import { count, integer, interval, number, percent, some, workName } from "../ui/words";

function standing({ decode_tps: measured, predicted_decode_tps: predicted }: Cell) {
  if (!measured || !predicted?.low || !predicted.high) return null;
  if (measured.value < predicted.low) return "slower";
  return measured.value > predicted.high ? "faster" : "as predicted";
}

const withInterval = (figure: Figure | null) => figure && `${number(figure.value)} (${interval(figure, number)})`;

const COLUMNS: Column<Cell>[] = [
  { title: "Device set", value: (cell) => cell.set.name },
  { title: "Test", value: workName, wraps: true },
  { title: "Decode", value: (cell) => cell.decode_tps?.value ?? null },
  { title: "Of ceiling", value: (cell) => cell.ceiling_share, format: percent },
  { title: "Predicted", value: (cell) => withInterval(cell.predicted_decode_tps) },
  { title: "Verdict", value: standing },
  { title: "Prefill", value: (cell) => cell.prefill_tps?.value ?? null },
  { title: "Predicted prefill", value: (cell) => withInterval(cell.predicted_prefill_tps) },
];

function verdict(cells: Cell[]): Child {
  const shares = cells.flatMap((cell) => cell.ceiling_share ?? []);
  const judged = cells.filter(standing);
  const slower = judged.filter((cell) => standing(cell) === "slower");
  const reached = distinct([least(shares), most(shares)].map(percent)).join(" to ");
  return [
    shares.length > 0 && ["Decoding reaches ", strong(reached), " of what memory bandwidth allows. "],
    judged.length > 0 &&
      (slower.length > 0
        ? `Slower than predicted: ${integer(slower.length)} of ${count(judged.length, "result")}, on ${some(distinct(slower.map((cell) => cell.set.name)))}.`
        : "Nothing is slower than predicted."),
  ];
}

export const expected: Section = {
  id: "expected",
  title: "How good is this?",
  build: () =>
    redrawn(({ cells }) => {
      const known = cells.filter(
        (cell) => cell.ceiling_share ?? cell.predicted_decode_tps ?? cell.predicted_prefill_tps,
      );
      const needs = "a single user, a known memory bandwidth and a model from the catalog";
      if (known.length === 0) return finding(`There is nothing to compare with: that takes ${needs}.`);
      return [
        finding(verdict(known)),
        table("Results beside their ceilings and predictions", known, COLUMNS, 10),
        note(
          "Speeds are tokens a second. The ceiling is the speed if reading memory were all that a token took: at a GPU’s published bandwidth, or the one measured for a CPU. Predictions owe nothing to these results. Their intervals are 80%, so one healthy result in ten falls below.",
          known.length < cells.length &&
            ` Left out: ${count(cells.length - known.length, "result")} without a speed, or without ${needs}.`,
        ),
      ];
    }),
};
