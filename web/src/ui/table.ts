import { button, type Child, fill, h } from "./dom";
import { integer, number } from "./words";

export interface Column<Row> {
  title: string;
  /** Null is unknown. */
  value: (row: Row) => string | number | null;
  format?: (value: number) => string;
  wraps?: boolean;
}

const collator = new Intl.Collator("en-GB", { numeric: true });
export const naturalOrder = collator.compare;

function sorted<Row>(rows: Row[], { value }: Column<Row>, direction: number): Row[] {
  return [...rows].sort((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === "number" && typeof b === "number" ? a - b : naturalOrder(`${a}`, `${b}`));
  });
}

function contentOf<Row>(row: Row, column: Column<Row>): Child {
  const value = column.value(row);
  if (typeof value !== "number") return value ?? "–";
  return h("data", { value: String(value) }, (column.format ?? number)(value));
}

/** A sortable table, a page at a time. Columns with nothing to show are left out. */
export function table<Row>(label: string, rows: Row[], allColumns: Column<Row>[], pageSize = 15): HTMLElement {
  const shown = allColumns.filter(({ value }) => rows.some((row) => (value(row) ?? "") !== ""));
  const kinds = shown.map(({ value, wraps }) =>
    rows.some((row) => typeof value(row) === "number") ? "number" : wraps ? "wraps" : "text",
  );
  const body = h("tbody");
  const position = h("span", { "aria-live": "polite" });
  const lastPage = Math.ceil(rows.length / pageSize) - 1;
  let order = rows;

  let page = 0;
  function turnTo(wanted: number) {
    page = Math.max(0, Math.min(wanted, lastPage));
    const start = page * pageSize;
    const visible = order.slice(start, start + pageSize);
    const cells = (row: Row) => shown.map((column, i) => h("td", { class: kinds[i] ?? "" }, contentOf(row, column)));
    fill(
      body,
      visible.map((row) => h("tr", {}, cells(row))),
    );
    fill(position, `${integer(start + 1)}–${integer(start + visible.length)} of ${integer(rows.length)}`);
  }

  const headings = shown.map((column, i) => {
    const heading = h("th", { scope: "col", class: kinds[i] ?? "" });
    const sort = () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      order = sorted(rows, column, ascending ? 1 : -1);
      turnTo(0);
    };
    heading.append(rows.length > 1 ? button(column.title, sort) : column.title);
    return heading;
  });
  turnTo(0);

  const grid = h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, headings)), body);
  const pager = [button("Previous", () => turnTo(page - 1)), position, button("Next", () => turnTo(page + 1))];
  return h(
    "div",
    { class: "table" },
    h("div", { class: "scrolls", tabindex: "0", role: "group", "aria-label": label }, grid),
    lastPage > 0 && h("div", { class: "pager" }, pager),
  );
}
