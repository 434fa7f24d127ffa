// "Why this caption": the rival candidates, with their scores and main factors.

import { call, picturePath } from "./api.js";
import { bar, fill, h } from "./dom.js";
import { capital, percent } from "./words.js";

const MAIN_FACTORS = 4;
const SLIGHTEST = 0.01;

let staysOpen = false;

export function why(picture) {
  const body = h("div");
  const title = h("summary", {}, h("h3", {}, picture.caption ? "Why this caption" : "Why no caption"));
  const details = h("details.why", { open: staysOpen, ontoggle: toggled }, title, body);

  async function toggled() {
    staysOpen = details.open;
    if (!details.open || body.hasChildNodes()) return;
    fill(body, candidates(picture, picture.captions));
    try {
      fill(body, explained(picture, await call("GET", `${picturePath(picture.id)}/explanation`)));
    } catch (failure) {
      body.append(h("p.note", {}, `The factors cannot be shown: ${failure.message}.`));
    }
  }
  return details;
}

function explained(picture, { model, stored_model, candidates: scored }) {
  const texts = new Set(scored.map((candidate) => candidate.text));
  const all = [...scored, ...picture.captions.filter((candidate) => !texts.has(candidate.text))];
  return [
    typeof picture.correction?.caption === "string" &&
      h("p.note", {}, "A person decided. This is the model's view."),
    model !== stored_model &&
      h(
        "p.note",
        {},
        `The model ${stored_model} chose the caption. These scores are from ${model}, and may differ.`,
      ),
    all.length === 0 && h("p.note", {}, "The page has no text near this picture."),
    candidates(picture, all),
  ];
}

function candidates(picture, all) {
  const chosen = all.find(({ text }) => text === picture.caption);
  const item = (candidate) =>
    h(
      "li",
      {},
      h("p.text", { dir: "auto", lang: picture.language }, candidate.text),
      h(
        "p.score",
        {},
        bar(candidate.score),
        h("b", {}, percent(candidate.score)),
        candidate.kind,
        candidate === chosen && h("span.badge", {}, "Chosen"),
      ),
      factors(candidate),
    );
  return h("ol.candidates", {}, all.map(item));
}

function factors({ factors: values = {}, effects = {} }) {
  const telling = Object.entries(effects).filter(([, effect]) => Math.abs(effect) >= SLIGHTEST);
  const main = telling.sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).slice(0, MAIN_FACTORS);
  const item = ([name, effect]) =>
    h(
      "li",
      {},
      h(effect > 0 ? "b.for" : "b.against", {}, `${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(2)}`),
      `${capital(name.replaceAll("_", " "))}: ${values[name]}`,
    );
  return main.length > 0 && h("ul.factors", { "aria-label": "Main factors" }, main.map(item));
}
