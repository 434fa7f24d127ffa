// The API's reference, drawn from its OpenAPI description.

import { byId, fill, h } from "./dom.js";

const api = await (await fetch("openapi.json")).json();

/** Backticks in a description mark code. */
const prose = (text = "") => text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

function typeOf(schema) {
  const name = schema.$ref?.split("/").pop();
  if (name) return h("a", { href: `#${name}` }, name);
  if (schema.anyOf) return schema.anyOf.map((one, place) => [place > 0 && " or ", typeOf(one)]);
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return ["list of ", typeOf(schema.items)];
  return schema.format ?? schema.type ?? "any";
}

function fields(entries) {
  const row = ([name, schema]) => {
    const hasDefault = ["number", "boolean"].includes(typeof schema.default);
    const notes = [prose(schema.description), hasDefault && ` Default: ${schema.default}.`];
    return h(
      "tr",
      {},
      [h("code", {}, name), typeOf(schema), notes].map((cell) => h("td", {}, cell)),
    );
  };
  const titles = h(
    "tr",
    {},
    ["Name", "Type", "Notes"].map((title) => h("th", {}, title)),
  );
  return entries.length > 0 && h("table", {}, titles, entries.map(row));
}

function contentOf({ content }) {
  const [type, { schema }] = Object.entries(content)[0];
  return type === "application/json" ? typeOf(schema) : type;
}

function operation({ path, method, description, parameters = [], requestBody, responses, security }) {
  const [status, reply] = Object.entries(responses)[0];
  return h(
    "article.card",
    {},
    h(
      "header",
      {},
      h("h3", {}, `${method.toUpperCase()} ${path}`),
      security && h("span.badge", {}, "Needs the token"),
    ),
    h("p", {}, prose(description)),
    fields(parameters.filter((each) => each.in === "query").map(({ name, schema }) => [name, schema])),
    h(
      "p.note",
      {},
      requestBody && ["Takes ", contentOf(requestBody), ". "],
      `Answers ${status} with `,
      contentOf(reply),
      ".",
    ),
  );
}

function record([name, { description, properties }]) {
  const about = description && h("p", {}, prose(description));
  return h("article.card", { id: name }, h("h3", {}, name), about, fields(Object.entries(properties)));
}

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => ({ path, method, ...details })),
);
const groups = Object.entries(Object.groupBy(operations, ({ tags }) => tags[0]));
fill(
  byId("reference"),
  groups.map(([title, members]) => [h("h2", {}, title), members.map(operation)]),
  h("h2", {}, "Records"),
  Object.entries(api.components.schemas).map(record),
);
