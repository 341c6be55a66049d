// Converts between what is typed into a schema's form and JSON text.

import { attempt } from '../../base/error.js';
import { objectOf, type Shape } from './shape.js';

/** What a person has entered for a shape: the text of one control, or the entries of its fields or items in order. */
export type Entry = string | Entry[];

export function blankEntry(shape: Shape, required = true): Entry {
  if (shape.initial !== undefined) return entryOf(shape, shape.initial);
  // A default inside an optional object would make that object part of every answer.
  if (shape.kind === 'object' && required) return shape.fields.map((field) => blankEntry(field.shape, field.required));
  return '';
}

export function isBlank(entry: Entry): boolean {
  return typeof entry === 'string' ? entry === '' : entry.every(isBlank);
}

export function partsOf(entry: Entry | undefined): Entry[] {
  return Array.isArray(entry) ? entry : [];
}

/** Written as text, so that a number keeps every digit that was typed. */
export function jsonOf(shape: Shape, entry: Entry, indent = ''): string {
  const inner = `${indent}  `;
  const block = (open: string, lines: string[], close: string): string =>
    lines.length > 0 ? `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}` : open + close;
  const parts = partsOf(entry);
  switch (shape.kind) {
    case 'object': {
      const lines = shape.fields.flatMap(({ name, required, shape: field }, index) => {
        const part = parts[index] ?? '';
        return required || !isBlank(part) ? [`${JSON.stringify(name)}: ${jsonOf(field, part, inner)}`] : [];
      });
      return block('{', lines, '}');
    }
    case 'list':
      return block(
        '[',
        parts.map((part) => jsonOf(shape.item, part, inner)),
        ']',
      );
    case 'many':
      return `[${parts.join(', ')}]`;
    case 'text':
      return JSON.stringify(entry);
    case 'number':
      return numberJson(String(entry).trim());
    default:
      return String(entry).trim() || 'null';
  }
}

/** People type `007` and `.5`, which JSON does not allow. What is no number goes as text, for the daemon to refuse. */
function numberJson(typed: string): string {
  const number = typed.replace(/^(-?)0*(?=\d)/, '$1').replace(/^(-?)\./, '$10.');
  if (number === '') return 'null';
  return /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(number) ? number : JSON.stringify(typed);
}

/** The entry that gives this JSON text, unless the form would lose a part of it. */
export function parseEntry(shape: Shape, json: string): Entry | undefined {
  return attempt(() => {
    const value: unknown = JSON.parse(json);
    const entry = entryOf(shape, value);
    return contains(JSON.parse(jsonOf(shape, entry)), value) ? entry : undefined;
  });
}

function entryOf(shape: Shape, value: unknown): Entry {
  if (value === undefined) return '';
  const items: unknown[] = Array.isArray(value) ? value : [];
  const chosen = (one: unknown): string =>
    ('choices' in shape && shape.choices.find((choice) => choice.value === JSON.stringify(one))?.value) || '';
  switch (shape.kind) {
    case 'object': {
      const given = new Map(Object.entries(objectOf(value)));
      return shape.fields.map((field) => entryOf(field.shape, given.get(field.name)));
    }
    case 'list':
      return items.map((item) => entryOf(shape.item, item));
    case 'many':
      return items.map(chosen).filter(Boolean);
    case 'one':
      return chosen(value);
    case 'text':
      return typeof value === 'string' ? value : '';
    case 'number':
      // Past this size, parsing has already changed its digits.
      return typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? String(value) : '';
    default:
      return JSON.stringify(value);
  }
}

/** Whether all of `part` is in `whole`. */
function contains(whole: unknown, part: unknown): boolean {
  if (typeof part !== 'object' || part === null) return whole === part;
  if (typeof whole !== 'object' || whole === null || Array.isArray(whole) !== Array.isArray(part)) return false;
  const known = new Map(Object.entries(whole));
  return Object.entries(part).every(([key, value]) => contains(known.get(key), value));
}
