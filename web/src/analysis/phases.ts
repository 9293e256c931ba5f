import type { Cell } from "../data/types";
import { mean } from "./collections";

/** Mean seconds for one request. */
export interface Phases {
  load: number | null;
  prefill: number;
  decode: number;
}

export function phasesOf(cells: Cell[], cold: boolean): Phases | null {
  const timed = cells.flatMap(({ load_s, prefill_s, ttft_s, decode_s }) => {
    const prefill = prefill_s ?? ttft_s?.value ?? null;
    return prefill === null || decode_s === null ? [] : [{ load: load_s, prefill, decode: decode_s }];
  });
  const loads = timed.flatMap(({ load }) => load ?? []);
  if (!timed.some(({ prefill, decode }) => prefill + decode > 0)) return null;
  return {
    load: cold && loads.length === timed.length ? mean(loads) : null,
    prefill: mean(timed.map(({ prefill }) => prefill)),
    decode: mean(timed.map(({ decode }) => decode)),
  };
}

export const totalOf = ({ load, prefill, decode }: Phases) => (load ?? 0) + prefill + decode;
