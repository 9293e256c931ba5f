// Everything that the reader can choose lives in the URL fragment, so a link shows what they saw.
import type { Cell } from "./data/types";

export const FILTERS = {
  host: { title: "Host", of: (cell: Cell) => cell.set.host },
  devices: { title: "Device set", of: (cell: Cell) => cell.set.key },
  gpus: { title: "GPU count", of: (cell: Cell) => String(cell.set.gpu_count ?? "") },
  model: { title: "Model", of: (cell: Cell) => cell.model },
  quant: { title: "Quantisation", of: (cell: Cell) => cell.quant },
  prompt: { title: "Prompt", of: (cell: Cell) => cell.prompt },
  engine: { title: "Engine", of: (cell: Cell) => cell.engine },
  depth: { title: "Depth", of: (cell: Cell) => String(cell.depth) },
  users: { title: "Users", of: (cell: Cell) => String(cell.concurrency) },
  study: { title: "Study", of: (cell: Cell) => String(cell.study) },
  status: { title: "Status", of: (cell: Cell): string => cell.status },
};
export type Filter = keyof typeof FILTERS;
export const FILTER_NAMES = Object.keys(FILTERS) as Filter[];

/** Besides the filters: work=all, usable=TOKENS, start=warm, and price:SET=USD. */
export const readState = () => new URLSearchParams(location.hash.slice(1));

export function positive(text: string | null): number | null {
  const value = Number(text);
  return Number.isFinite(value) && value > 0 ? value : null;
}

export function changeState(change: (state: URLSearchParams) => void): void {
  const state = readState();
  change(state);
  history.replaceState(null, "", `#${state}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export const setState = (name: string, value: string | null) =>
  changeState((state) => (value === null ? state.delete(name) : state.set(name, value)));
