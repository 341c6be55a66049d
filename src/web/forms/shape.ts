// Chooses the form controls for a JSON Schema.
/** How one value of a JSON Schema is entered. What no control fits is typed as JSON. */
export type Shape = { title?: string; description?: string; initial?: unknown } & (
  | { kind: 'text' | 'number'; attributes?: { type?: string }; long?: boolean }
  /** Each choice's `value` is JSON text. */
  | { kind: 'one' | 'many'; choices: { value: string; label: string }[] }
  | { kind: 'object'; fields: { name: string; required: boolean; shape: Shape }[] }
  | { kind: 'list'; item: Shape }
  | { kind: 'json' }
);

type Schema = Record<string, unknown>;

const MAX_DEPTH = 5;
const MAX_FIELDS = 300;
const COMBINERS = ['allOf', 'anyOf', 'oneOf', 'prefixItems', 'patternProperties', '$ref'];
const INPUT_TYPES = new Map([
  ['email', 'email'],
  ['uri', 'url'],
  ['date', 'date'],
]);
const YES_NO = [
  { value: 'true', label: 'Yes' },
  { value: 'false', label: 'No' },
];

/** The daemon checks the answer, so a rule that is left out here still holds. */
export function shapeOf(root: unknown): Shape {
  let fields = 0;

  function read(given: unknown, depth: number): Shape {
    const schema = resolve(objectOf(given), root);
    const about = { title: textOf(schema.title), description: textOf(schema.description), initial: schema.default };
    const plain = fields++ < MAX_FIELDS && depth <= MAX_DEPTH && !COMBINERS.some((key) => key in schema);
    return { ...about, ...(plain ? controlOf(schema, depth) : { kind: 'json' }) };
  }

  function controlOf(schema: Schema, depth: number): Shape {
    const values = 'const' in schema ? [schema.const] : schema.enum;
    if (Array.isArray(values)) {
      const choices = values.map((one) => ({ value: JSON.stringify(one), label: textOf(one) ?? JSON.stringify(one) }));
      return { kind: 'one', choices };
    }
    const type = schema.type ?? (schema.properties ? 'object' : undefined);
    if (type === 'boolean') return { kind: 'one', choices: YES_NO };
    if (type === 'string') return textShape(schema);
    if (type === 'number' || type === 'integer') return { kind: 'number' };
    if (type === 'array') {
      const item = read(schema.items, depth + 1);
      if (item.kind === 'one' && schema.uniqueItems) return { kind: 'many', choices: item.choices };
      return item.kind === 'json' ? { kind: 'json' } : { kind: 'list', item };
    }
    const properties = new Map(Object.entries(objectOf(schema.properties)));
    if (type !== 'object' || properties.size === 0) return { kind: 'json' };
    const required: string[] = Array.isArray(schema.required) ? schema.required : [];
    const names = [...new Set([...properties.keys(), ...required])];
    const shape = (name: string): Shape => read(properties.get(name), depth + 1);
    return {
      kind: 'object',
      fields: names.map((name) => ({ name, required: required.includes(name), shape: shape(name) })),
    };
  }

  return read(root, 0);
}

function textShape({ format, maxLength }: Schema): Shape {
  const type = INPUT_TYPES.get(String(format));
  // An input drops line breaks, so only what cannot hold one gets an input.
  return { kind: 'text', attributes: { type }, long: !type && !(Number(maxLength) <= 100) };
}

function resolve(schema: Schema, root: unknown): Schema {
  const { $ref, ...rest } = schema;
  if (typeof $ref !== 'string' || !$ref.startsWith('#/')) return schema;
  const keys = $ref.split('/').slice(1);
  const target = keys.reduce((at, key) => objectOf(at)[key.replaceAll('~1', '/').replaceAll('~0', '~')], root);
  return { ...objectOf(target), ...rest };
}

export function objectOf(value: unknown): Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Schema) : {};
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}
