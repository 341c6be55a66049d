type Schema = Record<string, unknown>;

export interface InputsSchema {
  type: 'object';
  properties: Record<string, Schema>;
  required: string[];
}

/** A manifest's `inputs` as the schema of one object, for a tool's arguments or a form. */
export function inputsSchema(
  inputs: Record<string, Schema> = {},
  keyOf: (name: string) => string = String,
): InputsSchema {
  const entries = Object.entries(inputs).map(([name, schema]): [string, Schema] => [keyOf(name), schema]);
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([key, schema]) => [key, movedTo(`#/properties/${key}`, schema)])),
    required: entries.flatMap(([key, schema]) => (Object.hasOwn(schema, 'default') ? [] : key)),
  };
}

/** A local `$ref` counts from the root, which is now further up. */
function movedTo(place: string, schema: Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, place) : value,
  );
}
