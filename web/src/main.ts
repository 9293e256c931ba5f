import { drawCharts } from "./charts/chart";
import { loadReport } from "./data/load";
import { answer } from "./sections/answer";
import { expected } from "./sections/expected";
import { feel } from "./sections/feel";
import { method } from "./sections/method";
import { models } from "./sections/models";
import { overall } from "./sections/overall";
import { prompts } from "./sections/prompts";
import { raw } from "./sections/raw";
import { scaling } from "./sections/scaling";
import { time } from "./sections/time";
import { value } from "./sections/value";
import { readState } from "./state";
import { button, h } from "./ui/dom";
import { themeSwitch } from "./ui/theme";
import { toolbar } from "./ui/toolbar";
import { date } from "./ui/words";
import { viewOf } from "./view";

const report = loadReport(document.getElementById("data")?.textContent ?? "");
const { about, studies } = report;
const title = about.title ?? (studies.length === 1 ? studies[0]?.name : "");

const sections = [overall, value, models, prompts, time, scaling, expected, feel, method, raw].map(
  ({ id, title, build }) => {
    const part = build(report);
    const heading = h("h2", { id: `${id}-title`, tabindex: "-1" }, title);
    const element = h("section", { id, "aria-labelledby": heading.id }, heading, part.content);
    // Not a link, because the fragment holds the filters.
    const jump = button(title, () => {
      element.scrollIntoView();
      heading.focus({ preventScroll: true });
    });
    return { part, element, jump };
  },
);
const opening = answer();
const filters = toolbar(report);
const contents = h(
  "nav",
  { "aria-label": "Sections" },
  sections.map(({ jump }) => jump),
);

const masthead = h("div", { class: "masthead" }, h("p", {}, h("b", {}, "rigbench"), title || "Report"), themeSwitch());
const main = h(
  "main",
  {},
  h("header", {}, masthead, opening.content, contents),
  filters.content,
  sections.map(({ element }) => element),
  h(
    "footer",
    {},
    `Written by rigbench ${about.version} on ${date(about.generated_at)}${about.anonymised ? ", anonymised" : ""}. This file works offline and sends nothing.`,
  ),
);

function show(): void {
  const view = viewOf(report, readState());
  const empty = view.cells.length + view.samples.length === 0;
  // Charts have no height until they are drawn, and the page must not jump meanwhile.
  const held = [...main.children]
    .filter((child) => child instanceof HTMLElement)
    .map((child) => ({ child, height: child.offsetHeight }));
  for (const { child, height } of held) child.style.minHeight = `${height}px`;
  opening.show(view);
  filters.show(view);
  contents.hidden = empty;
  for (const { part, element } of sections) {
    // A status filter can leave samples whose cells it removes.
    element.hidden = element.id === raw.id ? empty : view.cells.length === 0;
    if (!element.hidden) part.show(view);
  }
  drawCharts();
  for (const { child } of held) child.style.minHeight = "";
}

if (title) document.title = `${title} · rigbench`;
document.body.append(main);
show();
addEventListener("hashchange", show);
addEventListener("resize", drawCharts);
matchMedia("print").addEventListener("change", drawCharts);
