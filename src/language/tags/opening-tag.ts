// The lexer for an opening tag, shared by the parser of whole outputs and the reader of streamed prints.
import { TAG_NAMES, type TagName } from './tag.js';

export type ElementName = TagName | 'print';

/** Where a reader is between a tag's name and its `>`. A quote stands for the inside of a value. */
export type LexerState = 'gap' | 'name' | 'equals' | 'value' | '"' | "'" | 'end' | 'broken';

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
export function advance(state: LexerState, char: string): LexerState {
  if (state === '"' || state === "'") return char === state ? 'gap' : state;
  if (isSpace(char)) return state === 'name' ? 'equals' : state;
  if (state === 'value') return char === '"' || char === "'" ? char : 'broken';
  if (char === '=') return state === 'gap' ? 'broken' : 'value';
  if (char === '>') return state === 'gap' ? 'end' : 'broken';
  return state === 'equals' || '<"\'/`'.includes(char) ? 'broken' : 'name';
}
