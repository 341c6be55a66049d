import type { Tag } from './tag.js';

/** The text of a tag that was read from an output. No value of such a tag holds both kinds of quote. */
export function writeTag({ name, attributes, body }: Tag): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value.includes('"') ? `${key}='${value}'` : `${key}="${value}"`,
  );
  return `<${[name, ...written].join(' ')}>${body}</${name}>`;
}
