// The page's state is its URL, so that Back, reloading and sharing all work.

const FILTERS = [
  "is_photo",
  "has_caption",
  "site",
  "year",
  "size",
  "shape",
  "format",
  "language",
  "keywords",
];
const listeners = [];

export const current = () => Object.fromEntries(new URLSearchParams(location.search));
export const activeFilters = (state) => FILTERS.filter((name) => state[name]);
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));

export function address(changes) {
  const query = new URLSearchParams(
    Object.entries({ ...current(), ...changes }).filter(([, value]) => value),
  );
  return location.pathname + (query.size ? `?${query}` : "");
}

export function go(changes, { replace = false } = {}) {
  if (address(changes) === address({})) return;
  if (replace) history.replaceState(history.state, "", address(changes));
  else history.pushState({ opened: Boolean(changes.picture) }, "", address(changes));
  announce();
}

/** The parameters of the search that a state asks for. */
export function searchOf(state) {
  const { year, ...filters } = Object.fromEntries(activeFilters(state).map((name) => [name, state[name]]));
  return {
    q: state.q ?? "",
    // Always, and not only during typing, so that a shared address shows what its sender saw.
    prefix: true,
    ...filters,
    ...(year && { since: `${year}-01-01`, until: `${year}-12-31` }),
    ...(state.view === "review" && { order: "uncertain" }),
  };
}

export const onChange = (listener) => listeners.push(listener);

function announce() {
  for (const listener of listeners) listener(current());
}

addEventListener("popstate", announce);
