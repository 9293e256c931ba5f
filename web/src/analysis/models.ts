import type { Cell, DeviceSet, Figure } from "../data/types";
import { groupBy, least, mean, most, splitBy } from "./collections";
import { keyOn, type Rules, rank, setOf } from "./ranking";

/** How one device set did with one model. */
export interface Outcome {
  set: DeviceSet;
  figure: Figure | null;
  /** Empty if it was not run. */
  cells: Cell[];
  spill: number;
  /** False if its prompts or load differ from the other sets'. */
  comparable: boolean;
}

export interface ModelResults {
  example: Cell;
  outcomes: Outcome[];
}

export const isUsable = ({ figure, cells }: Outcome, line: number) =>
  (figure?.value ?? 0) >= line && !cells.some((cell) => cell.unfit);

/** How many of the models a device set runs at a usable speed. */
export const usableModels = (models: ModelResults[], set: DeviceSet, line: number) =>
  models.filter(({ outcomes }) => outcomes.some((outcome) => outcome.set === set && isUsable(outcome, line))).length;

/** A model's everyday speed is that with the fewest users and the shortest context that were tried. */
export function lightest(cells: Cell[]): Cell[] {
  const users = least(cells.map((cell) => cell.concurrency));
  const quiet = cells.filter((cell) => cell.concurrency === users);
  const depth = least(quiet.map((cell) => cell.depth));
  return quiet.filter((cell) => cell.depth === depth);
}

function resultsFor(cells: Cell[], sets: DeviceSet[], rules: Rules): Outcome[] {
  const bySet = new Map([...groupBy(cells, (cell) => cell.set)].map(([set, all]) => [set, lightest(all)]));
  const { ranked } = rank([...bySet.values()].flat(), ["set"], "decode_tps", rules);
  const shared = new Map(ranked.map((standing) => [setOf(standing), standing]));
  return sets.map((set) => {
    const own = bySet.get(set) ?? [];
    const standing = shared.get(set) ?? rank(own, ["set"], "decode_tps", rules).ranked[0];
    return {
      set,
      figure: standing?.figure ?? null,
      cells: standing?.used ?? own,
      spill: Math.max(0, most((standing?.used ?? []).map((cell) => cell.spill ?? 0))),
      comparable: shared.has(set),
    };
  });
}

/** From the lightest model to the heaviest, going by the typical speed. Each lists every set, in the order given. */
export function byModel(cells: Cell[], sets: DeviceSet[], rules: Rules): ModelResults[] {
  return splitBy(cells, keyOn(["model", "quant"]))
    .map((all) => {
      const outcomes = resultsFor(all, sets, rules);
      return { example: all[0], outcomes, pace: mean(outcomes.map((outcome) => outcome.figure?.value ?? 0)) };
    })
    .sort((a, b) => b.pace - a.pace);
}
