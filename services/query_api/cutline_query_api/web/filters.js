// The filters, each value with the number of pictures that it would give.

import { ask, searchPath } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { NO_FILTERS, activeFilters, go, searchOf } from "./state.js";
import { capital, language, number } from "./words.js";

const SIZES = { small: "Small, under 400 px", medium: "Medium", large: "Large, 1,000 px or more" };
const either = (yes, no) => (value) => (value === "true" ? yes : no);

const FACETS = [
  ["is_photo", "Kind", either("Photographs", "Graphics")],
  ["has_caption", "Caption", either("With a caption", "Without a caption")],
  ["site", "Site", String],
  ["year", "Year", String],
  ["size", "Size", (value) => SIZES[value] ?? value],
  ["shape", "Shape", capital],
  ["format", "Format", (value) => value.toUpperCase()],
  ["language", "Language", language],
].map(([name, title, label]) => {
  const select = h("select", { "aria-label": title, onchange: () => go({ [name]: select.value }) });
  return { name, title, label, select, counts: {} };
});

const keywords = h("input", {
  type: "checkbox",
  onchange: () => go({ keywords: keywords.checked ? "" : "false" }),
});
const keywordsLabel = h("label", { hidden: true }, keywords, "Match generated keywords");
const clear = h("button.quiet", { type: "button", onclick: clearAll }, "Clear filters");
fill(
  byId("filters"),
  FACETS.map((facet) => facet.select),
  keywordsLabel,
  clear,
);

function clearAll() {
  byId("query").focus();
  go(NO_FILTERS);
}

export const offerKeywords = () => (keywordsLabel.hidden = false);

export function choose(state) {
  for (const facet of FACETS) draw(facet, state[facet.name] ?? "");
  keywords.checked = state.keywords !== "false";
  clear.hidden = activeFilters(state).length === 0;
}

/** A filter that is set is counted without itself, so that its other values stay on offer. */
export async function recount(state, signal) {
  const counted = (changes) =>
    ask(searchPath({ ...searchOf({ ...state, ...changes }), limit: 0, facets: true }), signal);
  const common = counted({});
  const answers = await Promise.all(
    FACETS.map(({ name }) => (state[name] ? counted({ [name]: "" }) : common)),
  );
  if (signal.aborted) return;
  FACETS.forEach((facet, place) => (facet.counts = answers[place]?.facets[facet.name] ?? {}));
  choose(state);
}

function draw({ name, title, label, select, counts }, chosen) {
  const values = Object.entries(chosen ? { [chosen]: 0, ...counts } : counts);
  values.sort(([a, m], [b, n]) => (name === "year" ? b - a : n - m));
  const option = ([value, n]) => h("option", { value }, `${label(value)} (${number(n)})`);
  fill(select, h("option", { value: "" }, chosen ? `Any ${title.toLowerCase()}` : title), values.map(option));
  select.value = chosen;
  select.disabled = values.length === 0;
  select.classList.toggle("set", Boolean(chosen));
}
