// The search in view: its first page, more as the reader scrolls, and pictures that arrive meanwhile.

import { ask, call, searchPath } from "./api.js";
import { byId, fill } from "./dom.js";
import * as filters from "./filters.js";
import * as grid from "./grid.js";
import { failed, nothingFound, tooDeep } from "./messages.js";
import { searchOf } from "./state.js";
import { count } from "./words.js";

const PAGE = 48;
const DEEPEST = 10000;
const AHEAD_PIXELS = 1200;
const COUNT_AFTER_MS = 200;

let shown = null;

export function show(state) {
  if (!shown || searchPath(searchOf(state)) !== searchPath(shown.search)) start(state);
  return shown.loading;
}

export function forget() {
  shown?.stop.abort();
  shown = null;
}

function start(state) {
  forget();
  shown = { state, search: searchOf(state), stop: new AbortController(), read: 0, total: null };
  byId("fresh").hidden = true;
  filters.choose(state);
  return more();
}

/** In the review queue, each picture that was corrected has left the list since it was read. */
const settled = () =>
  shown.search.order ? grid.pictures().filter((picture) => picture.correction).length : 0;

export const hasMore = () =>
  Boolean(shown) && (shown.total === null || shown.read < Math.min(shown.total, DEEPEST));

export function more() {
  if (!hasMore()) return Promise.resolve();
  const list = shown;
  list.loading ??= load(list).finally(() => (list.loading = null));
  return list.loading;
}

async function load(list) {
  const isFirst = list.total === null;
  const gone = isFirst ? 0 : settled();
  const paging = { limit: Math.min(PAGE, DEEPEST - list.read), offset: list.read - gone };
  const { signal } = list.stop;
  let found;
  try {
    found = await call("GET", searchPath({ ...list.search, ...paging }), { signal });
  } catch (failure) {
    if (!signal.aborted) fail(list, failure);
    return;
  }
  if (signal.aborted) return;
  if (isFirst) {
    grid.clear();
    scrollTo(0, 0);
    // Counting is the dearest request. It lets the thumbnails go first, and is dropped if typing goes on.
    setTimeout(() => filters.recount(list.state, signal), COUNT_AFTER_MS);
  }
  Object.assign(list, { read: list.read + paging.limit, total: found.total + gone, failure: null });
  draw(found.results);
}

function draw(results) {
  const known = new Set(grid.pictures().map((picture) => picture.id));
  grid.append(
    results.filter((picture) => !known.has(picture.id)),
    !hasMore(),
  );
  const isCut = !hasMore() && shown.total > DEEPEST;
  fill(byId("message"), shown.total ? isCut && tooDeep() : nothingFound(shown.state));
  showTotal();
  // Observing afresh reports at once if the end is still in view.
  nearEnd.unobserve(byId("end"));
  nearEnd.observe(byId("end"));
}

function showTotal() {
  fill(byId("total"), count(shown.total - settled(), "picture"));
  byId("start-review").disabled = shown.total === settled();
}

function fail(list, failure) {
  list.failure = failure;
  if (list.total === null) {
    grid.clear();
    fill(byId("total"));
  }
  fill(byId("message"), failed(failure, more));
}

export function update(picture) {
  grid.update(picture);
  if (shown?.total) showTotal();
}

/** Redraw by itself only where that disturbs no one. */
export async function lookForNew() {
  const list = shown;
  if (!list || list.loading) return;
  if (list.failure) return list.failure.status >= 400 && list.failure.status < 500 ? null : more();
  const found = await ask(searchPath({ ...list.search, limit: 0 }));
  if (list !== shown || !found || found.total <= list.total - settled()) return;
  const inUse = scrollY > 0 || byId("viewer").open || byId("grid").matches(":hover, :focus-within");
  if (list.total < PAGE && !inUse) start(list.state);
  else byId("fresh").hidden = false;
}

const nearEnd = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && !shown?.failure && more(),
  {
    rootMargin: `${AHEAD_PIXELS}px`,
  },
);

byId("fresh").addEventListener("click", () => start(shown.state).then(() => grid.focus()));
