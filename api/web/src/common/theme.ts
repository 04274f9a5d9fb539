/** Light or dark. The style sheets follow by themselves; plots and the viewer are told. */

import { Store } from "./store.ts";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
export const isDark = new Store(prefersDark.matches);
prefersDark.addEventListener("change", () => {
  if (!document.documentElement.style.colorScheme) isDark.value = prefersDark.matches;
});

export function chooseTheme(scheme: "light" | "dark"): void {
  document.documentElement.style.colorScheme = scheme;
  isDark.value = scheme === "dark";
}

const LIGHT = { ink: "#334155", grid: "#e2e8f0", sky: "#eef2f7", floor: "#e3e8ef", floorLines: "#b6c0ce" };
const DARK = { ink: "#cbd5e1", grid: "#2b3648", sky: "#151c29", floor: "#232d3f", floorLines: "#45536b" };

/** The colours of what is not drawn by a style sheet. */
export function palette(): typeof LIGHT {
  return isDark.value ? DARK : LIGHT;
}

export const BLUE = "#2563eb";
export const ORANGE = "#ea580c";
