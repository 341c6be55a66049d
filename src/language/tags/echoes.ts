// Recognises tags that a state only copied from its input, since data must never choose a transition.
import { hasTarget } from './check-tag.js';
import { TAG_NAMES, type Tag } from './tag.js';

const MARKUP: RegExp = new RegExp(`<(/?)(${TAG_NAMES.join('|')})(?![\\w-])`, 'g');
const WORD: RegExp = /[\p{L}\p{N}_]+/gu;

/**
 * Tells whether a tag in an output came from this input, or is undefined if the input has no part of any tag.
 * A state may quote, indent, cut or repeat its input, so words are compared and not the exact text.
 */
export function createEchoTest(input: string): ((tag: Tag) => boolean) | undefined {
  const text = input.toLowerCase();
  const names = new Set<string>();
  // An unpaired or empty tag in the input could end up around any text, so every tag of that name counts as copied.
  const partial = new Set<string>();
  const open = new Map<string, number>();
  for (const { 0: markup, 1: closes, 2: name = '', index } of text.matchAll(MARKUP)) {
    names.add(name);
    const start = open.get(name);
    const whole = start !== undefined && /[\p{L}\p{N}]/u.test(text.slice(start, index));
    if (closes ? !whole : start !== undefined) partial.add(name);
    if (closes) open.delete(name);
    else open.set(name, index + markup.length);
  }
  if (names.size === 0) return undefined;
  const known = new Set(wordsOf(text));
  return ({ name, body }: Tag): boolean => {
    if (!names.has(name)) return false;
    if (partial.has(name) || open.has(name)) return true;
    const words = wordsOf(body.toLowerCase());
    // The extension of a target says nothing of where the tag came from.
    return (
      words.length === 0 || (hasTarget(name) ? words.filter(isNoExtension) : words).some((word) => known.has(word))
    );
  };
}

/** After a JSON escape such as `\n`, a word is listed both with and without the escape's letters. */
function wordsOf(text: string): string[] {
  const unescaped = text.includes('\\') ? text.replace(/\\(?:[nrtbf]|u\w{4})/g, ' ') : '';
  return `${text} ${unescaped}`.match(WORD) ?? [];
}

function isNoExtension(word: string, index: number): boolean {
  return index === 0 || !/^(?:md|sh|ps1|bat|mjs)$/.test(word);
}
