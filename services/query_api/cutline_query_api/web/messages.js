// What stands in place of results, and what to do about it.

import { h } from "./dom.js";
import { NO_FILTERS, activeFilters, go } from "./state.js";
import { capital } from "./words.js";

const message = (title, ...body) => [h("h2", {}, title), body];
const code = (text) => h("code", {}, text);

export function failed({ status, message: cause }, retry) {
  const again = h("button.primary", { type: "button", onclick: retry }, "Try again");
  if (status === 0) {
    const advice = h(
      "p",
      {},
      "Check your connection, and that ",
      code("cutline serve"),
      " is still running.",
    );
    return message("The server does not answer", advice, again);
  }
  const why = h("p", {}, `${capital(cause)}.`);
  if (status >= 500) return message("The index is not available", why, again);
  return message("That search cannot be run", why, h("a", { href: "./" }, "Start again"));
}

export function nothingFound(state) {
  const filtered = activeFilters(state).length > 0;
  if (!state.q && !filtered) {
    return state.view === "review"
      ? message(
          "Nothing is left to review",
          h("p", {}, "To learn from the corrections, run ", code("cutline train caption --from-index"), "."),
        )
      : message(
          "There are no pictures yet",
          h(
            "p",
            {},
            "Add a site, a folder or an archive with ",
            code("cutline index SOURCE"),
            ". Its pictures appear here as they are found.",
          ),
        );
  }
  return message(
    "No pictures match",
    h("p", {}, "Check the spelling, or try other words. A word in quotes must match exactly."),
    filtered &&
      h("button.primary", { type: "button", onclick: () => go(NO_FILTERS) }, "Search without filters"),
  );
}

export const tooDeep = () =>
  h("p", {}, "That is as far as a search goes. Add a word or a filter to see others.");
