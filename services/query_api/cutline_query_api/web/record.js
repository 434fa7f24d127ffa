// What the index knows of a picture.

import { thumbnail } from "./api.js";
import { h, isWeb, link, onPlainClick } from "./dom.js";
import { address, go } from "./state.js";
import { blank } from "./tile.js";
import { count, day, fileName, language, moment, number, percent, readable } from "./words.js";

const ENLARGEMENT = 2;
const PAGES_AT_FIRST = 5;
const LONG_CAPTION = 280;

export const section = (title, ...body) => h("section", {}, h("h3", {}, title), body);

export function stage(picture) {
  if (!picture.has_thumbnail) return h("div.stage", {}, blank(picture));
  const image = h("img", { src: thumbnail(picture), alt: picture.alt || "The picture" });
  image.style.setProperty("--ratio", picture.width / picture.height);
  image.style.setProperty("--widest", `${ENLARGEMENT * picture.width}px`);
  return h("div.stage", {}, image);
}

export function heading({ caption, credit, correction, language: lang }) {
  const title = caption ? h("h2", { dir: "auto", lang }, caption) : h("h2.lacking", {}, "No caption");
  title.classList.toggle("long", caption?.length > LONG_CAPTION);
  return h(
    "div.heading",
    {},
    title,
    credit && h("p.credit", {}, "Credit: ", h("bdi", {}, credit)),
    correction && h("p", {}, h("span.badge", {}, "Corrected")),
  );
}

export function facts(picture) {
  const times = (picture.sightings ?? []).map((sighting) => sighting.picture.captured_at);
  const moments = [picture.captured_at, ...times].filter(Boolean).sort();
  const rows = {
    "Alt text": picture.alt && h("bdi", { lang: picture.language }, picture.alt),
    Kind: kind(picture),
    Size: picture.width && `${number(picture.width)} × ${number(picture.height)} pixels`,
    Format: picture.format?.toUpperCase(),
    Language: picture.language && language(picture.language),
    Captured: moments.length && [...new Set([day(moments[0]), day(moments.at(-1))])].join(" to "),
    Image: [link(picture.url, fileName(picture.url) || readable(picture.url)), replay(picture.image_capture)],
    Use: picture.no_ai && "Its site asks that it not be used to train AI",
  };
  const given = Object.entries(rows).filter(([, value]) => value);
  return section(
    "Details",
    h(
      "dl",
      {},
      given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
    ),
  );
}

function kind({ is_photo, photo_score, correction }) {
  if (is_photo === null) return null;
  const name = is_photo ? "Photograph" : "Not a photograph";
  return typeof correction?.is_photo === "boolean" ? name : `${name} (photo score ${percent(photo_score)})`;
}

const replay = (capture) => isWeb(capture?.replay_url) && [" · ", link(capture.replay_url, "Replay")];

export function keywords(picture) {
  const chip = ({ word }) => {
    const search = { q: word, picture: "", view: "" };
    return h("li", {}, h("a", { href: address(search), onclick: onPlainClick(() => go(search)) }, word));
  };
  return (
    picture.keywords.length > 0 &&
    section(
      "Generated keywords",
      h("ul.chips", {}, picture.keywords.map(chip)),
      h("p.note", {}, "A model guessed these from the pixels. They are not the page's words."),
    )
  );
}

export function pages(picture) {
  const sightings = picture.sightings?.map((sighting) => sighting.picture) ?? [picture];
  const captures = new Map(sightings.map((seen) => [`${seen.page_url} ${seen.captured_at}`, seen]));
  const items = [...captures.values()].map(page);
  const rest = items.slice(PAGES_AT_FIRST);
  const unlisted = picture.page_count - picture.pages.length;
  return section(
    `Shown on ${count(picture.page_count, "page")}`,
    h("ul.pages", {}, items.slice(0, PAGES_AT_FIRST)),
    rest.length > 0 &&
      h("details", {}, h("summary", {}, `${number(rest.length)} more`), h("ul.pages", {}, rest)),
    unlisted > 0 && h("p.note", {}, `${count(unlisted, "other page")} not listed.`),
  );
}

function page({ page_url, page_title, page_capture }) {
  return h(
    "li",
    {},
    link(page_url, page_title || fileName(page_url) || readable(page_url)),
    h("p.note", {}, h("bdi", { dir: "ltr" }, readable(page_url))),
    page_capture && h("p.note", {}, `Archived ${moment(page_capture.captured_at)}`, replay(page_capture)),
  );
}
