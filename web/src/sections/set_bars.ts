import { distinct } from "../analysis/collections";
import { type Ranking, type Standing, setOf } from "../analysis/ranking";
import { type Bar, MOST_BARS } from "../charts/bars";
import type { Cell } from "../data/types";
import { note } from "../ui/dom";

/** Where the cells' figures came from, unless they were plainly measured. */
export const originsOf = (cells: Cell[]) =>
  distinct(cells.map((cell) => cell.basis)).filter((basis) => basis !== "measured");

/** Why cells give no figure. */
export function absenceOf(cells: Cell[]): Pick<Bar, "absence" | "alarming"> {
  const statuses = distinct(cells.map((cell) => cell.status));
  if (statuses.length === 0) return { absence: "not run" };
  if (statuses.includes("ok") || statuses.includes("suspect")) return { absence: "not measured" };
  return { absence: statuses.join(", "), alarming: statuses.some((status) => status !== "skipped") };
}

function barOf(standing: Standing): Bar {
  const { name, detail } = setOf(standing);
  const spills = standing.used.some((cell) => cell.spill) ? "some spilled" : "";
  return {
    label: name,
    detail: [...originsOf(standing.used), spills, detail].filter(Boolean).join(" · "),
    figure: standing.figure,
    ...(standing.measured ? { absence: "no like work to compare" } : absenceOf(standing.cells)),
  };
}

/** A bar for each device set: the best one marked, and those that could not be ranked last. */
export function setBars({ ranked, unranked }: Ranking): Bar[] {
  return [...ranked, ...unranked].map((standing, i) => ({ ...barOf(standing), tone: i === 0 ? "best" : "plain" }));
}

export const overflow = (rows: number) =>
  rows > MOST_BARS && note(`The first ${MOST_BARS} of ${rows} are drawn. Filter to see the others.`);
