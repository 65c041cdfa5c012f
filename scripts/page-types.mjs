// Writes the page's types from protocol/openapi.json, so that a renamed field or route fails `tsc`.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const root = new URL("../", import.meta.url);
const { paths, components } = JSON.parse(readFileSync(new URL("protocol/openapi.json", root), "utf8"));
const SIMPLE = { string: "string", integer: "number", number: "number", boolean: "boolean", null: "null" };

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.properties) return `{ ${Object.keys(schema.properties).map(fieldOf, schema).join(" ")} }`;
  if (schema.type === "array") return `(${typeOf(schema.items ?? {})})[]`;
  if (schema.type === "object") return `Record<string, ${typeOf(schema.additionalProperties || {})}>`;
  return SIMPLE[schema.type] ?? "unknown";
}

/** The daemon leaves out a field that is at its default, so none is ever null by default. Only the settings, which
 * allow no other fields, are always sent whole. */
function fieldOf(name) {
  const field = this.properties[name];
  const isSent = this.required.includes(name) || (this.additionalProperties === false && "default" in field);
  const kinds = field.default === null ? field.anyOf?.filter(({ type }) => type !== "null") : undefined;
  return `${name}${isSent ? "" : "?"}: ${typeOf(kinds ? { anyOf: kinds } : field)};`;
}

function routeOf(path, { parameters, requestBody, responses }) {
  const query = parameters && {
    properties: Object.fromEntries(parameters.map(({ name }) => [name, { type: "string" }])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  const asked = typeOf(query ?? requestBody.content["application/json"].schema);
  const [reply] = Object.values(responses[200].content);
  return `"${path.slice("/api/".length)}": { asked: ${asked}; reply: ${typeOf(reply.schema ?? reply["x-frame"] ?? {})} };`;
}

const routesBy = (method) =>
  Object.entries(paths)
    .filter(([path, operations]) => path.startsWith("/api/") && operations[method])
    .map(([path, operations]) => routeOf(path, operations[method]));

const lines = [
  "declare namespace Api {",
  ...Object.entries(components.schemas).map(([name, schema]) => `type ${name} = ${typeOf(schema)};`),
  "type Routes = {",
  ...["get", "post", "patch", "delete"].flatMap((method) => [`${method.toUpperCase()}: {`, ...routesBy(method), "};"]),
  "};",
  "}",
];
mkdirSync(new URL("build/", root), { recursive: true });
writeFileSync(new URL("build/api.d.ts", root), `${lines.join("\n")}\n`);
