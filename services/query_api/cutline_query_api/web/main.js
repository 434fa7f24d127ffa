// Joins the URL, the search box and the views, and keeps them up with the index.

import { ask, hasToken, takeToken } from "./api.js";
import { byId, fill, hasModifier, isTyping, onPlainClick } from "./dom.js";
import { offerKeywords } from "./filters.js";
import * as grid from "./grid.js";
import * as results from "./results.js";
import { current, go, onChange } from "./state.js";
import * as status from "./status.js";
import * as viewer from "./viewer.js";
import { count } from "./words.js";

const TYPING_MS = 30;
const SAME_SEARCH_MS = 2000;
const [BUSY_POLL_MS, IDLE_POLL_MS] = [1500, 8000];
const STALLED_MS = 30000;

const query = byId("query");
const tabs = [...document.querySelectorAll("nav a")];

async function render({ view = "", q = "", picture }) {
  if (query.value !== q) query.value = q;
  document.title = [view === "status" ? "Status" : q, "Cutline"].filter(Boolean).join(" – ");
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  byId("results").hidden = view === "status";
  byId("status").hidden = view !== "status";
  byId("review").hidden = view !== "review";
  viewer.show(picture);
  if (view === "status") {
    results.forget();
    status.refresh();
  } else {
    await results.show(current());
    viewer.showSteps();
  }
}

let typing = null;
let searchedAt = 0;

/** A burst of typing is one step of the history. */
function search() {
  clearTimeout(typing);
  const view = current().view === "review" ? "review" : "";
  go({ q: query.value, view }, { replace: Date.now() - searchedAt < SAME_SEARCH_MS });
  searchedAt = Date.now();
}

query.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
});
query.addEventListener("blur", () => (searchedAt = 0));
query.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" || event.isComposing) return;
  event.preventDefault();
  grid.focus();
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  search();
  searchedAt = 0;
  results.lookForNew();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === query || byId("viewer").open) return;
  if (hasModifier(event) || (isTyping(event) && !event.target.matches("select"))) return;
  event.preventDefault();
  query.focus();
  query.select();
});
for (const tab of tabs)
  tab.addEventListener(
    "click",
    onPlainClick(() => go({ view: tab.dataset.view })),
  );
byId("start-review").addEventListener("click", () => {
  go({ picture: grid.pictures().find((picture) => !picture.correction)?.id });
});

async function checkAccess() {
  const canEdit = hasToken() && Boolean((await ask("access"))?.can_edit);
  tabs.find((tab) => tab.dataset.view === "review").hidden = !canEdit;
  viewer.allowEditing(canEdit);
  status.allowEditing(canEdit);
}

let progress = { mark: null, at: 0 };

/** An interrupted job stays unfinished, so a job counts as running only while it moves. */
async function runningJob() {
  const job = (await ask("jobs?limit=1"))?.find(({ state }) => state === "unfinished");
  if (!job) return null;
  const mark = `${job.id} ${job.pages} ${job.owed}`;
  if (mark !== progress.mark)
    progress = { mark, at: progress.mark ? Date.now() : Date.parse(job.started_at) };
  return Date.now() - progress.at < STALLED_MS ? job : null;
}

async function keepUp() {
  let job = null;
  if (!document.hidden) {
    job = await runningJob();
    byId("activity").hidden = !job;
    if (job) fill(byId("activity"), `Indexing, ${count(job.pages, "page")} so far`);
    await (current().view === "status" ? status.refresh() : results.lookForNew());
  }
  const isExpecting = job || current().view === "status" || grid.pictures().length === 0;
  setTimeout(keepUp, isExpecting ? BUSY_POLL_MS : IDLE_POLL_MS);
}

addEventListener("hashchange", () => takeToken() && checkAccess());
takeToken();
checkAccess();
onChange(render);
await render(current());
keepUp();
if ((await ask("statistics"))?.with_keywords) offerKeywords();
