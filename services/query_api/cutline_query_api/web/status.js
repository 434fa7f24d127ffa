// The status view: totals, and each job's progress and failures.

import { ask, call } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { failed } from "./messages.js";
import { count, moment, number } from "./words.js";

const TOTALS = {
  pictures: "Pictures",
  pages: "Pages",
  photographs: "Photographs",
  captioned: "With a caption",
  with_keywords: "With keywords",
  corrected: "Corrected",
};
const SOURCES_NAMED = 3;

const totals = h("dl.totals");
const jobs = h("div");
const trouble = h("div.message", { role: "status" });
const form = jobForm();
const content = h("div", {}, h("h2", {}, "The index"), totals, h("h2", {}, "Jobs"), form, jobs);
fill(byId("status"), trouble, content);

/** Cards by job id. One is drawn again only if its job changed, which spares focus and open lists. */
let cards = new Map();
let canEdit = false;

export function allowEditing(allowed) {
  canEdit = allowed;
  form.hidden = !allowed;
}

export async function refresh() {
  try {
    const [statistics, statuses] = await Promise.all([call("GET", "statistics"), call("GET", "jobs")]);
    const total = ([name, title]) => h("div", {}, h("dt", {}, title), h("dd", {}, number(statistics[name])));
    fill(totals, Object.entries(TOTALS).map(total));
    drawJobs(statuses);
    fill(trouble);
  } catch (failure) {
    fill(trouble, failed(failure, refresh));
  }
  content.hidden = trouble.hasChildNodes();
}

function drawJobs(statuses) {
  const order = [...cards.keys()].join();
  cards = new Map(statuses.map((job) => [job.id, cards.get(job.id) ?? card(job.id)]));
  for (const job of statuses) cards.get(job.id).draw(job);
  if (!statuses.length) fill(jobs, h("p.note", {}, "No job has run here."));
  else if (order !== [...cards.keys()].join())
    fill(
      jobs,
      [...cards.values()].map((each) => each.element),
    );
}

function card(id) {
  const [summary, listing] = [h("div"), problems(id)];
  let drawn = null;
  function draw(job) {
    listing.hidden = !canEdit || job.failed.length + job.skipped.length === 0;
    if (drawn !== JSON.stringify(job)) fill(summary, described(job));
    drawn = JSON.stringify(job);
  }
  return { element: h("article.card", {}, summary, listing), draw };
}

function described(job) {
  const isDone = job.state === "finished";
  const others = job.sources.length - SOURCES_NAMED;
  const title =
    job.sources.slice(0, SOURCES_NAMED).join(", ") + (others > 0 ? ` and ${number(others)} more` : "");
  const found = [count(job.pages, "page"), count(job.pictures, "picture"), count(job.captions, "caption")];
  const row = (outcome) => (tally) =>
    h(
      "tr",
      {},
      [outcome, count(tally.count, tally.what), tally.reason].map((cell) => h("td", {}, cell)),
    );
  const rows = [...job.failed.map(row("Failed")), ...job.skipped.map(row("Skipped"))];
  return [
    h(
      "header",
      {},
      h("h3", {}, title || `Job ${job.id}`),
      h("span.badge", {}, isDone ? "Finished" : `${number(job.owed)} to go`),
    ),
    !isDone &&
      h("progress", { value: job.pages, max: job.pages + job.owed || 1, "aria-label": "Pages done" }),
    h("p.note", {}, `${found.join(", ")} · started ${moment(job.started_at)}`),
    rows.length > 0 &&
      h(
        "table",
        {},
        h(
          "tr",
          {},
          ["Outcome", "How many", "Reason"].map((name) => h("th", {}, name)),
        ),
        rows,
      ),
    job.failed.length > 0 &&
      h("p.note", {}, h("code", {}, "cutline retry"), " takes up the failed ones again."),
  ];
}

function problems(id) {
  const list = h("ul.problems");
  const details = h("details", { ontoggle: load }, h("summary", {}, "Which ones"), list);
  async function load() {
    const job = details.open && (await ask(`jobs/${id}`));
    if (!job) return;
    const drops = new Map([...job.failures, ...job.problems].map((drop) => [drop.url, drop]));
    const item = ({ url, reason, detail }) =>
      h("li", {}, h("bdi", {}, url), h("p.note", {}, detail ? `${reason}: ${detail}` : reason));
    fill(
      list,
      drops.size ? [...drops.values()].map(item) : h("li.note", {}, "Only icons, logos and the like."),
    );
  }
  return details;
}

function jobForm() {
  const source = h("input", {
    required: true,
    "aria-label": "A site to index",
    placeholder: "https://example.org/",
  });
  const answer = h("p.note", { role: "status" });
  async function submitted(event) {
    event.preventDefault();
    try {
      await call("POST", "jobs", { body: { sources: [source.value] } });
      source.value = "";
      fill(answer, "Started.");
      refresh();
    } catch (failure) {
      fill(answer, `Not started: ${failure.message}.`);
    }
  }
  const button = h("button.primary", {}, "Index this site");
  return h(
    "form.new-job",
    { onsubmit: submitted, hidden: true },
    h("div.actions", {}, source, button),
    answer,
  );
}
