import { button, fill } from "./dom";

/** Follows the system's theme, and gives a button that overrides it. */
export function themeSwitch(): HTMLElement {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const element = button("", () => apply(dataset.theme !== "dark"), { class: "link" });
  function apply(dark: boolean) {
    dataset.theme = dark ? "dark" : "light";
    fill(element, dark ? "Light theme" : "Dark theme");
  }
  system.addEventListener("change", () => apply(system.matches));
  apply(system.matches);
  return element;
}
