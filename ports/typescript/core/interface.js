/** Describes gaitauth.h to the binding, as data and as TypeScript types, so that the binding repeats none of it. */

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));

/** "const struct gaitauth_samples *" as "const samples *". */
const plainType = (type) =>
  type
    .replace(/(struct |enum )?gaitauth_/, "")
    .replace("_Bool", "bool")
    .trim();

const withoutComments = (source) => source.replace(/\/\*.*?\*\//gs, "");

/** Each function as [the type that it returns, ...[a parameter's type, its name]]. */
export function signaturesIn(source) {
  const parameterOf = (text) => {
    const [, type, name] = text.match(/^(.*?)(\w+)\s*$/s);
    return [plainType(type), camelCase(name)];
  };
  const functions = withoutComments(source).matchAll(/^([\w ]+[ *])gaitauth_(\w+)\(([^)]*)\)/gm);
  return Object.fromEntries(
    Array.from(functions, ([, returns, name, list]) => [
      name,
      [plainType(returns), ...(list === "void" ? [] : list.split(",").map(parameterOf))],
    ]),
  );
}

/** Each struct's size, and its fields as [offset, type, length of the array], from clang's dump of record layouts. */
export function layoutsIn(dump) {
  const fieldOf = ([, offset, type, length, name]) => [
    camelCase(name),
    [Number(offset), plainType(type), Number(length ?? 0)],
  ];
  // The fields of a nested struct are indented further, and so do not match.
  const fieldsIn = (lines) => Array.from(lines.matchAll(/^ *(\d+) \| {3}(\S.*?)(?:\[(\d+)\])? (\w+)$/gm), fieldOf);
  return Object.fromEntries(
    Array.from(dump.matchAll(/\| struct gaitauth_(\w+)\n(.*?)\[sizeof=(\d+)/gs), ([, name, lines, size]) => [
      name,
      { size: Number(size), fields: Object.fromEntries(fieldsIn(lines)) },
    ]),
  );
}

/** Each enum's values as [number, name]: the name that `core` gives if it can, or else the constant in lower case. */
export function enumsIn(header, core) {
  const text = (at) => {
    const rest = Buffer.from(core.memory.buffer, at);
    return at ? rest.toString("utf8", 0, rest.indexOf(0)) : null;
  };
  const valuesOf = (type, body) => {
    let value = -1;
    return Array.from(body.matchAll(/GAITAUTH_(\w+)(?: = (-?\d+))?/g), ([, constant, given]) => {
      value = given ? Number(given) : value + 1;
      const [nameOf, plain] = [core[`gaitauth_${type}_name`], constant.toLowerCase().replace(`${type}_`, "")];
      return [value, nameOf ? text(nameOf(value)) : plain.replaceAll("_", " ")];
    });
  };
  const enums = withoutComments(header).matchAll(/typedef enum gaitauth_(\w+) \{(.*?)\}/gs);
  return Object.fromEntries(Array.from(enums, ([, type, body]) => [type, valuesOf(type, body)]));
}

/** The text of a .d.ts file. A field keeps the comment that follows it in the header. */
export function declarationsOf({ signatures, layouts, enums }, header) {
  const typeOf = (type, length = 0) => {
    if (type === "char") return "string";
    if (length) return `readonly ${typeOf(type)}[]`;
    const simple = { bool: "boolean", bytes: "Uint8Array", "const char *": "string | null" }[type];
    return simple ?? (type in layouts ? `Structs["${type}"]` : type in enums ? `Enums["${type}"]` : "number");
  };
  const members = (types) =>
    `{\n${Object.entries(types).reduce((all, [name, type]) => `${all}${name}: ${type};\n`, "")}}`;
  const structOf = ({ fields }, struct) => {
    const body = header.match(new RegExp(`struct gaitauth_${struct} \\{(.*?)\\}`, "s"))[1];
    const comments = Array.from(body.matchAll(/(\w+)(?:\[.*\])?; +\/(\*.*\*\/)/g), ([, name, comment]) => [
      camelCase(name),
      `/*${comment.replaceAll("NULL", "null").replaceAll("NONE", "null")}\n`,
    ]);
    const field = ([name, [, type, length]]) => [
      `${new Map(comments).get(name) ?? ""}readonly ${name}`,
      typeOf(type, length),
    ];
    return members(Object.fromEntries(Object.entries(fields).map(field)));
  };
  // A function that returns a status gives its result through its last parameter.
  const resultOf = ([returns, ...parameters]) =>
    typeOf(returns === "status" ? parameters.at(-1)[0].replace(/ ?\*$/, "") : returns);
  const namesOf = (values) => values.map(([, name]) => JSON.stringify(name)).join(" | ");
  return `export interface Enums ${members(mapValues(enums, namesOf))}
export interface Structs ${members(mapValues(layouts, structOf))}
export interface Results ${members(mapValues(signatures, resultOf))}
export declare const wasm: string;
export declare const signatures: Record<keyof Results, [returns: string, ...[type: string, name: string][]]>;
export declare const layouts: Record<string, { size: number; fields: Record<string, [number, string, number]> }>;
export declare const enums: Record<keyof Enums, [value: number, name: string | null][]>;
`;
}
