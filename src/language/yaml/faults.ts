// Says what is wrong with a YAML text, and where. js-yaml's errors have no codes, so its wording is matched.
import type { YAMLException } from 'js-yaml';
import { messageOf } from '../../base/error.js';
import type { Outline, YamlNode } from './outline.js';

export interface Fault {
  message: string;
  offset?: number;
}

/** An alias counts once, and again for each alias in what it stands for. */
const MAX_ALIASES: number = 10_000;

const WORDINGS: [RegExp, string][] = [
  [
    /^bad indentation of a mapping .*/,
    'a line is wrongly indented, or a value holds ": " or starts with punctuation. Put such a value in quotes',
  ],
  [/^unidentified alias "(.*)"$/, '*$1 names no anchor. Quote it if it is text'],
  [/^(?:unknown escape|expected hexadecimal) .*/, 'a backslash in double quotes starts an escape. Use single quotes'],
  [/^a line break is expected$/, 'text follows a | or >. Start it on the next line, or put the value in quotes'],
  [/^nesting exceeded .*/, 'it is nested too deeply'],
];

/** The parser's error in plain words, with how to mend it. */
export function explain(error: unknown, outline: Outline): Fault {
  const { reason = messageOf(error), mark } = error as Partial<YAMLException>;
  const offset = mark?.position;
  if (reason === 'duplicated mapping key') {
    const key = outline.closed.find(({ start }) => start === offset);
    return { message: `${key?.value} is given twice. Keep one`, offset };
  }
  if (/^(?:unexpected end of the|deficient indentation)/.test(reason)) {
    const message = 'a quote or bracket is not closed, or a line within it is not indented';
    return { message, offset: outline.skipGap(outline.open.at(-1)?.start ?? 0) };
  }
  if (/^(?:can not read a|end of the stream)/.test(reason)) {
    // Such a line is read on into the next, where the parser stops at the colon.
    const start = outline.text[offset ?? 0] === '-' ? offset : outline.skipGap(outline.closed.at(-1)?.start ?? 0);
    return { message: 'a line is not "key: value", or is wrongly indented', offset: start };
  }
  const [pattern, wording] = WORDINGS.find(([each]) => each.test(reason)) ?? [];
  return { message: pattern && wording ? reason.replace(pattern, wording) : reason, offset };
}

/** Faults that the parser accepts: a second document, a circular alias, too many aliases, a key that is not text. */
export function findFault(outline: Outline): Fault | undefined {
  const { text, documents, closed } = outline;
  if (documents[1]) {
    const message = 'it holds more than one document. Remove the --- between them';
    return { message, offset: text.lastIndexOf('\n---', documents[1].start) + 1 };
  }
  const aliasesIn = new Map<unknown, number>();
  const aliasesOf = ({ kind, value }: YamlNode): number =>
    (kind === null && value !== null ? 1 : 0) + (aliasesIn.get(value) ?? 0);
  for (const node of closed) {
    if (!(node.value instanceof Object)) continue;
    if (node.kind === null) {
      if (aliasesIn.has(node.value) || Object.keys(node.value).length === 0) continue;
      const offset = outline.skipGap(node.start);
      return { message: `${text.slice(offset, node.end)} contains itself`, offset };
    }
    const aliases = node.children.reduce((sum, child) => sum + aliasesOf(child), 0);
    if (aliases >= MAX_ALIASES) return { message: `it expands to ${MAX_ALIASES} aliases or more` };
    aliasesIn.set(node.value, aliases);
    const nests = node.kind === 'mapping' && node.children.some(({ value }) => value instanceof Object);
    const key = nests ? outline.entriesOf(node).get('')?.key : undefined;
    if (key?.value instanceof Object) {
      return { message: 'a key is not plain text. Put a value that starts with {{ in quotes', offset: key.start };
    }
  }
  return undefined;
}

/**
 * Text copied from a web page has no-break spaces, which YAML takes for letters. In an indent, or after a key or a dash,
 * one gives an error that blames something else, or a wrong value and no error. Within a value it is just text.
 * `brokenAt` is how far the parser got, if it failed.
 */
export function findNoBreakSpaces(outline: Outline, brokenAt?: number): Fault[] {
  const { text, closed } = outline;
  if (!text.includes('\u00a0')) return [];
  const inValue = new Uint8Array(text.length);
  for (const node of closed.filter(({ kind }) => kind === 'scalar')) {
    const start = outline.skipGap(node.start);
    // In a broken text, an unquoted value may have swallowed the lines after it.
    if (brokenAt === undefined || /["'|>]/.test(text.charAt(start))) inValue.fill(1, start + 1, node.end);
  }
  const message = 'the line holds a no-break space. Type an ordinary one';
  return [...text.matchAll(/^[ -]*(?:\w[\w.-]*:)?\u00a0/gm)]
    .filter(
      ({ 0: lead, index }) => index <= (brokenAt ?? index) && !(inValue[index] && inValue[index + lead.length - 1]),
    )
    .map(({ index }) => ({ message, offset: index }));
}
