// Numbers, dates and addresses as people read them.

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (score) => `${Math.round(100 * score)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const day = (time) =>
  new Date(time).toLocaleDateString("en", { dateStyle: "medium", timeZone: "UTC" });
export const moment = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
export const language = (code) => (/^[a-z]{2,3}$/i.test(code) ? LANGUAGES.of(code) : code);

export function readable(url) {
  const bare = url.replace(/^(https?:\/\/|file:\/\/)/, "");
  try {
    // Direction overrides stay escaped, so that an address cannot be made to read as another.
    return decodeURI(bare).replace(/\p{Cf}/gu, encodeURI);
  } catch {
    return bare;
  }
}

export const fileName = (url) => readable(url.split(/[?#]/)[0]).split("/").pop();
export const site = (url) => url.match(/^https?:\/\/(?:www\.)?(\[.*?\]|[^/:]+)/)?.[1];
