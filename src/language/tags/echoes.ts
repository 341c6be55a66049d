// Recognises tags that a state only copied from its input, since data must never choose a transition.
import { stemOf } from '../states/state-names.js';
import type { ParsedTags } from './parse-tags.js';
import { TAG_NAMES } from './tag.js';

export type Origin = 'input' | 'state' | 'unclear';

const MARKUP: RegExp = new RegExp(`<(/?)(${TAG_NAMES.join('|')})(?![\\w-])`, 'g');
const WORD: RegExp = /[\p{L}\p{N}]+/gu;
/** Only tags with markup inside need a search of the whole input. The limit keeps the time linear. */
const MAX_SEARCHES = 20;

/** Tells where a tag of this output came from. A state may quote, indent, escape, cut or repeat its input. */
export function createOriginTest(inputs: string[], output: string): (tag: ParsedTags['tags'][number]) => Origin {
  const text = plain(inputs.join('\n'));
  const seen = new Set<string>();
  const open = new Map<string, number>();
  const unpaired = new Set<string>();
  const copies = new Set<string>();
  const words = new Set<string>();
  for (const { 0: markup, 1: closes, 2: name = '', index } of text.matchAll(MARKUP)) {
    seen.add(markup);
    const start = open.get(name);
    if (!closes) {
      open.set(name, index);
      continue;
    }
    const inside = start === undefined ? null : text.slice(start + name.length + 1, index).match(WORD);
    if (!inside) unpaired.add(name);
    for (const word of inside ?? []) words.add(`${name} ${word}`);
    if (start !== undefined) copies.add(squeeze(text.slice(start, index + markup.length)));
    open.delete(name);
  }
  const whole = squeeze(text);
  let searches = 0;
  let repeated: boolean | undefined;
  return ({ name, body, offset, end }: ParsedTags['tags'][number]): Origin => {
    if (!seen.has(`<${name}`) || !seen.has(`</${name}`)) return 'state';
    const tag = squeeze(plain(output.slice(offset, end)));
    if (copies.has(tag) || (searches++ < MAX_SEARCHES && whole.includes(tag))) return 'input';
    repeated ??= inputs.some((input) => onlyRepeats(plain(input), plain(output)));
    if (repeated) return 'input';
    const own = plain(stemOf(body)).match(WORD);
    const alike = !own || own.some((word) => words.has(`${name} ${word}`));
    return alike || unpaired.has(name) || open.has(name) ? 'unclear' : 'state';
  };
}

/** Whether all the output's markup lies in whole copies of the input, whose lines may have gained a prefix. */
function onlyRepeats(input: string, output: string): boolean {
  const count = (text: string): number => text.match(MARKUP)?.length ?? 0;
  const times = count(input) && count(output) / count(input);
  if (times < 1 || !Number.isInteger(times)) return false;
  const [lines, text] = [squeeze(input, '\n').split(/(?<=\n)/), squeeze(output, '\n')];
  let at = 0;
  for (let copy = 0; copy < times; copy++) {
    for (const [index, line] of lines.entries()) {
      const found = text.indexOf(line, at);
      if (found < 0 || (index > 0 && text.slice(at, found).includes('\n'))) return false;
      at = found + line.length;
    }
  }
  return true;
}

/** In lower case, and without JSON's escapes. */
function plain(text: string): string {
  return text.toLowerCase().replace(/\\+([nrtbf]|u\w{4})?/g, (_, letter) => (letter === 'n' ? '\n' : ' '));
}

/** Keeps words and the starts of markup, which quoting and indenting leave alone. */
function squeeze(text: string, lineEnd: string = ''): string {
  return text
    .replace(/[^\p{L}\p{N}</\n]+/gu, '')
    .trim()
    .replaceAll('\n', lineEnd);
}
