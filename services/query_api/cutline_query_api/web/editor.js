// The controls that correct a picture. Each has a key, which the viewer finds by `aria-keyshortcuts`.

import { h } from "./dom.js";
import { section } from "./record.js";
import { percent } from "./words.js";

const LONGEST_CAPTION = 5000;

function keyed(selector, key, action, ...label) {
  const attributes = { type: "button", "aria-keyshortcuts": key, onclick: action };
  return h(selector, attributes, h("kbd", { "aria-hidden": "true" }, key), label);
}

/** `save(correction, words, settles)`: a correction that settles the caption moves the review queue on. */
export function editor(picture, save) {
  const setCaption = (caption) =>
    save(
      { ...picture.correction, caption },
      caption ? "Caption saved." : "Marked as having no caption.",
      true,
    );
  const confirm = () =>
    save({ caption: picture.caption ?? "", is_photo: picture.is_photo }, "Confirmed.", true);
  const is_photo = picture.is_photo === false;
  const flip = () =>
    save({ ...picture.correction, is_photo }, `Marked as ${is_photo ? "a" : "not a"} photograph.`);
  const revert = () => save(null, "Back to the model's choice.");
  const { form, open } = captionForm(picture, setCaption);
  const rival = ({ text, kind, score }, place) =>
    keyed(
      "button.rival",
      String(place + 1),
      () => setCaption(text),
      h("span.text", { dir: "auto", lang: picture.language }, text),
      h("span.note", {}, `${kind}, ${percent(score)}`),
    );
  return section(
    "Make a correction",
    h(
      "div.actions",
      {},
      keyed("button", "Y", confirm, "Right as it is"),
      keyed("button", "E", open, "Type a caption"),
      keyed("button", "N", () => setCaption(""), "No caption"),
      keyed("button", "P", flip, is_photo ? "A photograph" : "Not a photograph"),
      picture.correction && keyed("button", "R", revert, "Remove the correction"),
    ),
    form,
    h("div.rivals", { role: "group", "aria-label": "Other captions" }, rivalsOf(picture).map(rival)),
  );
}

function rivalsOf({ captions, caption }) {
  const isFirst = ({ text }, place) => captions.findIndex((other) => other.text === text) === place;
  return captions
    .filter(isFirst)
    .filter(({ text }) => text !== caption)
    .slice(0, 9);
}

function captionForm(picture, setCaption) {
  const attributes = { "aria-label": "Caption", dir: "auto", rows: 3, maxlength: LONGEST_CAPTION };
  const text = h("textarea", attributes, picture.caption);
  const form = h(
    "form",
    { hidden: true, onsubmit: submitted, onkeydown: pressed },
    text,
    h(
      "div.actions",
      {},
      h("button.primary", {}, "Save"),
      h("button", { type: "button", onclick: cancel }, "Cancel"),
    ),
  );

  function submitted(event) {
    event.preventDefault();
    setCaption(text.value.trim());
  }

  function pressed(event) {
    if (event.isComposing) return;
    if (event.key === "Enter" && event.target === text) submitted(event);
    if (event.key === "Escape") {
      event.preventDefault();
      cancel();
    }
  }

  function cancel() {
    form.hidden = true;
    form.closest("[tabindex]").focus();
  }

  function open() {
    form.hidden = false;
    text.focus();
    text.select();
  }
  return { form, open };
}
