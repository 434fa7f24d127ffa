// One picture in the grid.

import { thumbnail } from "./api.js";
import { h, onPlainClick } from "./dom.js";
import { address, go } from "./state.js";
import { fileName, site } from "./words.js";

const [NARROWEST, WIDEST] = [0.66, 2.4];
const SMALL = 160;
const LETTERS_UNDER_A_SQUARE = 36;
const LONGEST = 240;

const trueRatio = (picture) => (picture.width && picture.height ? picture.width / picture.height : 4 / 3);
export const ratioOf = (picture) => Math.min(WIDEST, Math.max(NARROWEST, trueRatio(picture)));

export function tile(picture) {
  const opening = {
    href: address({ picture: picture.id }),
    onclick: onPlainClick(() => go({ picture: picture.id })),
  };
  const text = picture.caption
    ? excerpt(picture.caption, picture.highlights ?? [], LETTERS_UNDER_A_SQUARE * ratioOf(picture))
    : (picture.alt || fileName(picture.url) || "No caption").slice(0, LONGEST);
  const lang = picture.language;
  return h(
    "a.tile",
    opening,
    frame(picture),
    h(picture.caption ? "span.caption" : "span.caption.lacking", { dir: "auto", lang }, text),
    h(
      "span.source",
      { dir: "auto" },
      site(picture.page_url) ?? picture.page_title ?? fileName(picture.page_url),
    ),
  );
}

function frame(picture) {
  const badge = picture.correction && h("span.badge", {}, "Corrected");
  if (!picture.has_thumbnail) return h("span.frame", {}, blank(picture), badge);
  const image = h("img", { src: thumbnail(picture), alt: "", loading: "lazy", decoding: "async" });
  const isSmall = Math.max(picture.width, picture.height) < SMALL;
  image.classList.toggle("whole", isSmall || ratioOf(picture) !== trueRatio(picture));
  return h("span.frame", {}, image, badge);
}

export const blank = (picture) =>
  h("span.blank", {}, picture.format === "svg" ? "SVG, no preview" : "No preview");

/** The caption with its matched words marked, cut so that the first is in view. Places are in code points. */
function excerpt(caption, highlights, room) {
  const letters = Array.from(caption);
  let at = 0;
  if (highlights[0]?.[1] > room) {
    const start = Math.min(highlights[0][0], Math.round(highlights[0][1] - room));
    at = start + 1 + letters.slice(start, highlights[0][0]).indexOf(" ");
  }
  // What is cut off still decides the direction of the text.
  const parts = [at > 0 && [h("span", { hidden: true }, letters.slice(0, at).join("")), "… "]];
  const last = at + LONGEST;
  for (const [start, end] of highlights.filter(([start]) => start < last)) {
    parts.push(letters.slice(at, start).join(""), h("mark", {}, letters.slice(start, end).join("")));
    at = end;
  }
  return [...parts, letters.slice(at, last).join("")];
}
