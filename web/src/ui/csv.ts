import { csvFormatRows } from "d3-dsv";
import { h } from "./dom";

/** A spreadsheet would run text that starts like a formula; an apostrophe keeps it text. */
function inert(value: string | number | null): string {
  return typeof value === "string" && /^(\s*[=+\-@]|[\t\r\n])/.test(value) ? `'${value}` : String(value ?? "");
}

export function downloadCsv(fileName: string, rows: (string | number | null)[][]): void {
  const csv = `${csvFormatRows(rows.map((row) => row.map(inert)))}\n`;
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv;charset=utf-8" }));
  h("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
