import { TAG_NAMES, type TagName } from './tag.js';

export type ElementName = TagName | 'print';

/** Where a reader is between a tag's name and its `>`. A quote stands for the inside of a value. */
export type Place = 'gap' | 'name' | 'equals' | 'value' | '"' | "'" | 'end' | 'broken';

export const LONGEST_NAME: number = Math.max(...TAG_NAMES.map((name) => name.length));
const NAMES: Set<string> = new Set([...TAG_NAMES, 'print']);

export function isElementName(name: string): name is ElementName {
  return NAMES.has(name);
}

/** Whether the body is free text, in which nothing but the closing tag has a meaning. */
export function holdsText(name: ElementName): boolean {
  return name === 'result' || name === 'ask' || name === 'print';
}

export function isSpace(char: string): boolean {
  return char === ' ' || char === '\n' || char === '\t' || char === '\r';
}

/** The grammar of attributes, a character at a time, so that whole texts and streams are read alike. */
export function advance(place: Place, char: string): Place {
  if (place === '"' || place === "'") return char === place ? 'gap' : place;
  if (isSpace(char)) return place === 'name' ? 'equals' : place;
  if (place === 'value') return char === '"' || char === "'" ? char : 'broken';
  if (char === '=') return place === 'gap' ? 'broken' : 'value';
  if (char === '>') return place === 'gap' ? 'end' : 'broken';
  return place === 'equals' || '<"\'/`'.includes(char) ? 'broken' : 'name';
}
