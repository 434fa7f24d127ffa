// The justified grid. Sizes come from the records, so nothing moves when a thumbnail arrives.

import { byId, fill, h, hasModifier } from "./dom.js";
import { ratioOf, tile } from "./tile.js";

const list = byId("grid");
let items = [];
let complete = false;
let laidOutAt = 0;

export const pictures = () => items.map((item) => item.picture);
const itemOf = (id) => items.find((item) => item.picture.id === id);

export function clear() {
  items = [];
  fill(list);
}

export function append(fresh, isLast) {
  const added = fresh.map((picture) => ({ picture, element: h("li", {}, tile(picture)) }));
  items.push(...added);
  complete = isLast;
  layOut();
  list.append(...added.map((item) => item.element));
}

export function update(picture) {
  const item = itemOf(picture.id);
  if (!item) return;
  item.picture = picture;
  fill(item.element, tile(picture));
}

export const focus = (id = items[0]?.picture.id) => itemOf(id)?.element.firstChild.focus();

/** A row that is not full waits unseen for the next results, or it would change size under the reader's eyes. */
function layOut() {
  const style = getComputedStyle(list);
  const [gap, target] = [parseFloat(style.columnGap), parseFloat(style.getPropertyValue("--row"))];
  laidOutAt = list.clientWidth;
  const heightOf = (row) =>
    (laidOutAt - 1 - gap * (row.length - 1)) / row.reduce((sum, item) => sum + ratioOf(item.picture), 0);
  let row = [];
  for (const item of items) {
    if (row.length && heightOf(row) * heightOf([...row, item]) < target ** 2) {
      size(row, heightOf(row), true);
      row = [];
    }
    row.push(item);
  }
  size(row, Math.min(target, heightOf(row)), complete);
}

function size(row, height, shown) {
  for (const { picture, element } of row) {
    element.hidden = !shown;
    element.style.inlineSize = `${(height * ratioOf(picture)).toFixed(2)}px`;
    element.style.setProperty("--height", `${Math.round(height)}px`);
  }
}

function neighbour(from, key) {
  if (key === "ArrowLeft") return from.previousElementSibling;
  if (key === "ArrowRight") return from.nextElementSibling;
  const sign = { ArrowDown: 1, ArrowUp: -1 }[key];
  const middle = (element) => element.offsetLeft + element.offsetWidth / 2;
  const down = (element) => sign * (element.offsetTop - from.offsetTop);
  const aside = (element) => Math.abs(middle(element) - middle(from));
  const beyond = [...list.children].filter((element) => !element.hidden && down(element) > 0);
  return beyond.sort((a, b) => down(a) - down(b) || aside(a) - aside(b))[0];
}

list.addEventListener("keydown", (event) => {
  if (!event.key.startsWith("Arrow") || hasModifier(event)) return;
  event.preventDefault();
  neighbour(event.target.closest("li"), event.key)?.firstChild.focus();
});

new ResizeObserver(() => {
  if (list.clientWidth && list.clientWidth !== laidOutAt) requestAnimationFrame(layOut);
}).observe(list);
