// Elements are built from text nodes alone, so nothing that a crawled page says can become markup.

export const byId = (id) => document.getElementById(id);

/** `h("p.note", {lang: "de"}, "text", child)`. Children and attributes that are null or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

const isGiven = (value) => value !== null && value !== undefined && value !== false;

export const isWeb = (url) => /^https?:\/\//i.test(url ?? "");

/** Only a web address becomes a link. */
export function link(url, text = url) {
  if (!isWeb(url)) return h("bdi", {}, text);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer nofollow" }, h("bdi", {}, text));
}

/** A meter that goes beside a number, which is what a screen reader hears. */
export function bar(share) {
  const filled = h("span");
  filled.style.inlineSize = `${100 * share}%`;
  return h("span.bar", { "aria-hidden": "true" }, filled);
}

/** A click with a modifier is left to the browser, which opens a new tab. */
export function onPlainClick(action) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

export const isTyping = (event) => event.target.matches("input, textarea, select");
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
