import { setOf } from "../analysis/ranking";
import { unbeaten } from "../analysis/value";
import { type Bar, barsOrNumber } from "../charts/bars";
import { chart } from "../charts/chart";
import { priceAndSpeed } from "../charts/price_and_speed";
import type { Report } from "../data/types";
import { changeState, setState } from "../state";
import { button, type Child, finding, h, note, numberInput, showValue, strong } from "../ui/dom";
import { type Part, redrawn, type Section, together } from "../ui/section";
import { dollars, number, some } from "../ui/words";
import type { View } from "../view";
import { overflow, setBars } from "./set_bars";

function priceFields(report: Report): Part {
  const fields = report.sets.map((set) => {
    const name = `price:${set.key}`;
    const input = numberInput((text) => setState(name, text), {
      placeholder: "unknown",
      "aria-label": `Price of ${set.name}`,
    });
    const basis = h("small");
    const label = h(
      "label",
      {},
      h("span", { title: `${set.name} ${set.detail}` }, set.name),
      h("span", { class: "money" }, input),
      basis,
    );
    return { set, name, input, label, basis };
  });
  const reset = button(
    "Restore the report’s prices",
    () => changeState((state) => fields.map(({ name }) => state.delete(name))),
    { class: "link" },
  );
  return {
    content: h(
      "fieldset",
      { class: "prices" },
      h("legend", {}, "Prices: type your own, and the page follows"),
      h(
        "div",
        {},
        fields.map(({ label }) => label),
      ),
      reset,
    ),
    show(view) {
      for (const { set, input, label, basis } of fields) {
        basis.textContent = view.priceBasis(set);
        label.hidden = !view.sets.includes(set);
        showValue(input, view.priceOf(set));
      }
      reset.hidden = !fields.some(({ name }) => view.state.has(name));
    },
  };
}

function verdict(view: View): Child {
  const { values } = view;
  const [best, next] = values;
  if (!best)
    return view.speeds.ranked.length > 0
      ? "Give a device set a price to see what its speed costs."
      : "Value needs a speed to compare.";
  if (!next)
    return `Of the ranked device sets, only ${best.set.name} has a price, so there is nothing to weigh it against.`;
  const beaten = values.filter((value) => !unbeaten(value, values)).map((value) => value.set.name);
  const [frugal, runnerUp] = view.setsBy("tokens_per_j").ranked;
  return [
    strong(best.set.name),
    " gives the most speed for the money. ",
    beaten.length > 0 &&
      `On these tests ${some(beaten)} ${beaten.length === 1 ? "costs" : "cost"} more than something faster; more memory for bigger models may still justify the price. `,
    frugal && runnerUp && [strong(setOf(frugal).name), " does the most with each joule."],
  ];
}

function charts(view: View): Child {
  const { values, sets } = view;
  const priced = new Set(values.map((value) => value.set));
  const costs: Bar[] = [
    ...values.map(
      ({ set, usd, cost }, i): Bar => ({
        label: set.name,
        detail: dollars(usd),
        figure: cost,
        tone: i === 0 ? "best" : "plain",
      }),
    ),
    ...sets
      .filter((set) => !priced.has(set))
      .map((set) => ({ label: set.name, figure: null, absence: view.priceOf(set) ? "not ranked" : "no price" })),
  ];
  const energy = view.setsBy("tokens_per_j");
  return [
    h(
      "div",
      { class: "columns thirds" },
      values.length > 0 &&
        chart(
          "Price of speed",
          "Dollars for each token a second. Less is better.",
          barsOrNumber(costs, dollars),
          overflow(costs.length),
        ),
      values.length > 1 &&
        chart("Speed against price", "Tokens a second. A hollow dot is beaten on both.", priceAndSpeed(values)),
      energy.ranked.length > 0 &&
        chart("Energy efficiency", "Tokens a measured joule. More is better.", barsOrNumber(setBars(energy), number)),
    ),
    note(
      energy.ranked.length === 0
        ? "There are no energy readings to compare."
        : "Energy covers only what each host’s sensors see, which is often the GPUs alone.",
    ),
  ];
}

export const value: Section = {
  id: "value",
  title: "Value",
  build: (report) =>
    together(
      redrawn((view) => finding(verdict(view))),
      priceFields(report),
      redrawn(charts),
    ),
};
