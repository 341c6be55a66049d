// Which YAML scalars are read as numbers, booleans or null.
import type * as Yaml from 'js-yaml';

const NUMBER = /^(?:0o[0-7]+|0x[\da-fA-F]+|[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)$/;

/** The values of YAML 1.2's core schema, and merge keys. So a date, `yes` and `0b11` are text. */
export function coreSchema(yaml: typeof Yaml): Yaml.Schema {
  const { types } = yaml as typeof Yaml & { types: Record<'null' | 'bool' | 'float' | 'merge', Yaml.Type> };
  // The library's own integers include some of YAML 1.1.
  const number = new yaml.Type('tag:yaml.org,2002:int', {
    kind: 'scalar',
    resolve: (text: string): boolean => NUMBER.test(text),
    construct: (text: string): number => Number(text),
  });
  // Files that are shared with other tools carry their tags, such as !env, which mean nothing here.
  const otherTags = (['scalar', 'sequence', 'mapping'] as const).map(
    (kind) => new yaml.Type('', { kind, multi: true, construct: (value: unknown): unknown => value ?? '' }),
  );
  return yaml.FAILSAFE_SCHEMA.extend({
    implicit: [types.null, types.bool, number, types.float, types.merge],
    explicit: otherTags,
  });
}
