// The API's description, from /openapi.json, with a way to try each route.

import { button, errorLine, heading, stateBadge } from "./parts.js";
import { call, request } from "./server.js";

const MOST_SHOWN = 20_000; // characters of an answer

const prose = (text = "") => text.split("\n\n").map((part) => element("p", {}, part.split("`").map((piece, k) => (k % 2 ? element("code", {}, piece) : piece))));

/** A schema in a few words, with the named ones as buttons that open their own entries. */
function typeOf(schema) {
  const joined = (parts) => parts.flatMap((part, k) => [k ? " | " : "", ...typeOf(part)]);
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    const open = (event) => {
      event.preventDefault();
      Object.assign(document.getElementById(`schema-${name}`), { open: true }).firstChild.focus();
    };
    return [element("a", { href: "#/api", onclick: open }, name)];
  }
  if (schema.anyOf ?? schema.oneOf) return joined(schema.anyOf ?? schema.oneOf);
  if (schema.enum || "const" in schema) return [(schema.enum ?? [schema.const]).join(" | ")];
  if (schema.prefixItems) return [`[${schema.prefixItems.map((item) => item.type).join(", ")}]`];
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  if (typeof schema.additionalProperties === "object") return ["mapping to ", ...typeOf(schema.additionalProperties)];
  return [schema.type ?? "any"];
}

function routeEntry(method, path, { description = "", parameters = [], requestBody, responses }) {
  const own = parameters.filter((parameter) => parameter.in !== "header");
  const inputs = new Map(own.map(({ name }) => [name, element("input", { type: "text", "aria-label": name })]));
  const json = requestBody?.content["application/json"];
  const body = json && element("textarea", { "aria-label": "Body", value: JSON.stringify(json.example, null, 1), style: "width: 100%" });
  const [errors, answer] = [errorLine(), element("pre", { tabIndex: 0 })];

  async function send() {
    const query = new URLSearchParams(own.filter((p) => p.in === "query").map(({ name }) => [name, inputs.get(name).value]).filter(([, value]) => value));
    const route = path.slice(1).replace(/{(\w+)}/g, (_, name) => encodeURIComponent(inputs.get(name).value));
    const response = await request(`${route}?${query}`, { method, body: body?.value, type: "application/json" });
    answer.textContent = `${response.status}\n${(await response.text()).slice(0, MOST_SHOWN)}`;
  }

  const answers = Object.entries(responses).map(([status, { description, content }]) => [status, typeOf(Object.values(content ?? {})[0]?.schema ?? { type: "" }), description]);
  return element(
    "details",
    {},
    element("summary", {}, stateBadge(method), " ", element("code", {}, path), " ", element("span", { className: "note" }, description.split(/\.\s|\.$/)[0].replaceAll("`", ""))),
    prose(description),
    parameters.length > 0 && tableElement({ headings: ["Parameter", "In", "Meaning", "Value"], rows: parameters.map((p) => [p.name, p.in, p.description ?? "", inputs.get(p.name) ?? ""]) }),
    json && [element("p", {}, "Body: ", typeOf(json.schema)), body],
    (json || !requestBody) && element("p", {}, button("Send", send, errors)),
    [errors, answer, tableElement({ headings: ["Status", "Answer", "Meaning"], rows: answers })],
  );
}

function schemaEntry([name, { description, properties, required = [], ...schema }]) {
  const rows = Object.entries(properties ?? {}).map(([key, own]) => [key, typeOf(own), required.includes(key) ? "required" : (JSON.stringify(own.default) ?? "")]);
  const content = properties ? tableElement({ headings: ["Key", "Type", "Default"], rows }) : element("p", {}, typeOf(schema));
  return element("details", { id: `schema-${name}` }, element("summary", {}, name), prose(description), content);
}

export async function apiPage(root, signal) {
  const { info, paths, components } = await call("openapi.json", { signal });
  const routes = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, route]) => ({ path, method: method.toUpperCase(), route })));
  const tags = [...new Set(routes.map(({ route }) => route.tags[0]))];
  const groups = tags.map((tag) => [element("h2", {}, tag), ...routes.filter(({ route }) => route.tags[0] === tag).map(({ method, path, route }) => routeEntry(method, path, route))]);
  const schemas = Object.entries(components.schemas).sort(([a], [b]) => a.localeCompare(b)).map(schemaEntry);
  root.className = "api";
  root.replaceChildren(heading(`API ${info.version}`, element("a", { href: "openapi.json" }, "openapi.json")), ...prose(info.description), ...groups.flat(), element("h2", {}, "Documents"), ...schemas);
}
