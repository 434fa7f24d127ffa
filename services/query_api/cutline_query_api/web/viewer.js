// One picture, over the grid: stepping through the results, and saving and undoing corrections.

import { call, picturePath } from "./api.js";
import { byId, fill, h, hasModifier, isTyping } from "./dom.js";
import { editor } from "./editor.js";
import * as grid from "./grid.js";
import { facts, heading, keywords, pages, stage } from "./record.js";
import * as results from "./results.js";
import { current, go } from "./state.js";
import { why } from "./why.js";
import { capital } from "./words.js";

const dialog = byId("viewer");
const sheet = byId("sheet");
const undoable = [];
let shownId = null;
let canEdit = false;
let saving = false;

export function allowEditing(allowed) {
  if (allowed === canEdit) return;
  canEdit = allowed;
  if (shownId) open(shownId);
}

export function show(id = null) {
  if (id === shownId) return;
  const last = shownId;
  shownId = id;
  if (id) return open(id);
  dialog.close();
  tell("");
  grid.focus(last);
}

/** The grid's record is drawn at once. The whole one, which follows, adds the other pages. */
async function open(id) {
  const known = grid.pictures().find((picture) => picture.id === id);
  const parts = known ? draw(known) : null;
  if (!known) fill(sheet);
  if (!dialog.open) dialog.showModal();
  showSteps();
  let picture;
  try {
    picture = await call("GET", picturePath(id));
  } catch (failure) {
    if (id === shownId && !known) fill(sheet, h("p.message", {}, `${capital(failure.message)}.`));
    return;
  }
  if (id !== shownId) return;
  // Someone may have corrected it since the grid was read, and the next correction builds on theirs.
  const isStale = known && JSON.stringify(known.correction) !== JSON.stringify(picture.correction);
  if (isStale) results.update(picture);
  if (!known || isStale) draw(picture);
  else if (picture.sightings.length > 1) {
    parts.facts.replaceWith(facts(picture));
    parts.pages.replaceWith(pages(picture));
  }
}

function draw(picture) {
  const parts = { facts: facts(picture), pages: pages(picture) };
  const correcting = canEdit && editor(picture, (...change) => save(picture, ...change));
  const side = [heading(picture), correcting, keywords(picture), parts.facts, parts.pages, why(picture)];
  fill(sheet, stage(picture), h("div.side", {}, side));
  sheet.scrollTo(0, 0);
  sheet.focus();
  return parts;
}

const place = () => grid.pictures().findIndex((picture) => picture.id === shownId);

export function showSteps() {
  byId("previous").disabled = place() < 1;
  byId("next").disabled = place() < 0 || (place() === grid.pictures().length - 1 && !results.hasMore());
}

async function step(by) {
  if (place() + by === grid.pictures().length) await results.more();
  const picture = place() >= 0 && grid.pictures()[place() + by];
  if (picture) go({ picture: picture.id }, { replace: true });
  return Boolean(picture);
}

function tell(words) {
  fill(byId("notice"), words);
  byId("undo").hidden = undoable.length === 0;
}

/** One change at a time, so that a quick key never lands on a picture that was not yet seen. */
async function write(id, correction) {
  if (saving) return false;
  saving = true;
  try {
    const path = `${picturePath(id)}/correction`;
    const picture = await call(correction ? "PUT" : "DELETE", path, { body: correction ?? undefined });
    results.update(picture);
    if (id === shownId) draw(picture);
    return true;
  } catch (failure) {
    tell(`Not saved: ${failure.message}.`);
    return false;
  } finally {
    saving = false;
  }
}

async function save({ id, correction: before }, correction, words, settles = false) {
  if (!(await write(id, correction))) return;
  undoable.push({ id, before });
  tell(words);
  const movesOn = settles && current().view === "review" && id === shownId;
  if (movesOn) tell(`${words} ${(await step(1)) ? "Here is the next." : "That was the last one."}`);
}

async function undo() {
  const { id, before } = undoable.at(-1);
  if (!(await write(id, before))) return;
  undoable.pop();
  tell("Undone.");
  go({ picture: id }, { replace: true });
}

function close() {
  if (history.state?.opened) history.back();
  else go({ picture: "" }, { replace: true });
}

function browse(by) {
  tell("");
  step(by);
}

byId("previous").addEventListener("click", () => browse(-1));
byId("next").addEventListener("click", () => browse(1));
byId("undo").addEventListener("click", undo);
byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => shownId && !dialog.open && close());
dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());

addEventListener("keydown", (event) => {
  if (!dialog.open || isTyping(event) || hasModifier(event)) return;
  const isWanted = (button) => button.ariaKeyShortcuts.toLowerCase() === event.key.toLowerCase();
  const button = [...dialog.querySelectorAll("[aria-keyshortcuts]:not([hidden])")].find(isWanted);
  if (!button || (event.repeat && !event.key.startsWith("Arrow"))) return;
  event.preventDefault();
  button.click();
});
