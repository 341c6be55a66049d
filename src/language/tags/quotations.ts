// Finds the parts of a model's reply that quote or think aloud: code, block quotes and reasoning.
import { type ElementName, holdsText } from './opening-tag.js';
import { parseTags, readOpening } from './parse-tags.js';
import { TAG_NAMES } from './tag.js';

export interface Span {
  start: number;
  end: number;
  /** `code` stands in backticks. `prose` is an opening tag that is only mentioned in a sentence. */
  kind: 'quotation' | 'code' | 'reasoning' | 'print' | 'prose';
}

const REASONING: string = ['Think', 'Thinking', 'Thought', 'Reasoning', 'Scratchpad']
  .flatMap((name) => [name, name.toLowerCase(), name.toUpperCase()])
  .join('|');
const MARK: string = [
  '^[ \\t]*(?:(?:[-*+]|\\d+[.)])[ \\t]+){0,9}(?:(?<fence>```+(?!`)(?=[^`\\n]*$)|~~~+)|(?<quote>>))',
  `^(?<indented> {4}|\\t)(?<=(?:\\n[ \\t\\r]*\\n|(?<![^])\\n?)(?: {4}|\\t))(?![ \\t]*(?:$|<(?:${REASONING})>))`,
  '(?<!`)(?<ticks>`{1,3})(?!`)',
  `(?<!\`)<(?<reasoning>${REASONING})>`,
  `(?<!\`)(?<unopened></(?:${REASONING})>)`,
  `<(?<element>print|${TAG_NAMES.join('|')})(?=[\\s>])`,
].join('|');

/** In order, in time proportional to the text. A fence or a quote inside a tag's body starts no span. */
export function findQuotations(text: string): Span[] {
  const marks = new RegExp(MARK, 'gm');
  const find = createFinder(text);
  let spans: Span[] = [];
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const { fence, quote, indented, ticks, reasoning, unopened, element } = mark.groups ?? {};
    const [start, after] = [mark.index, marks.lastIndex];
    const add = (kind: Span['kind'], end: number): void => {
      spans.push({ start, end, kind });
      marks.lastIndex = end;
    };
    if (fence) add('quotation', endOfFence(text, fence, find('\n', after)));
    else if (quote) add('quotation', find('\n', after));
    else if (indented) add('quotation', after + text.slice(after).search(/\n(?! {4}|\t|[ \r]*\n)|$/));
    else if (ticks) {
      const end = find(ticks, after);
      const code = text.slice(after, end);
      if (end === text.length || /\n[ \t\r]*(?:\n|~~~)/.test(code) || text.charAt(end + ticks.length) === '`') continue;
      // A stray backtick must not hide the opening of a tag on a later line.
      if (!code.includes('\n') || parseTags(code).tags.length > 0) add('code', end + ticks.length);
    }
    // Some models are given the opening of their reasoning, and write only its end.
    else if (unopened) spans = [{ start: 0, end: after, kind: 'reasoning' }];
    else if (reasoning) {
      const closing = `</${reasoning}>`;
      const end = find(closing, after) + closing.length;
      if (end <= text.length || startsLine(text, start)) add('reasoning', Math.min(end, text.length));
    } else {
      const name = element as ElementName;
      const body = readOpening(text, after).end;
      if (body === undefined || (text.charAt(start - 1) === '`' && text.charAt(body) === '`')) continue;
      marks.lastIndex = body;
      const closing = find(`</${name}>`, body);
      if (!holdsText(name) || closing === text.length) continue;
      const end = closing + `</${name}>`.length;
      const reopened = Math.min(find(`<${name}>`, body), find(`<${name} `, body)) < closing;
      if (reopened && !startsLine(text, start)) add('prose', body);
      else if (name === 'print') add('print', end);
      else marks.lastIndex = end;
    }
  }
  return spans;
}

/** Spaces, and Markdown's marks for emphasis. */
const PADDING = ' \t\r*_';

export function startsLine(text: string, start: number): boolean {
  let at = start - 1;
  while (at >= 0 && PADDING.includes(text.charAt(at))) at--;
  return at < 0 || text.charAt(at) === '\n';
}

export function endsLine(text: string, end: number): boolean {
  let at = end;
  while (at < text.length && PADDING.includes(text.charAt(at))) at++;
  return at === text.length || text.charAt(at) === '\n';
}

function endOfFence(text: string, fence: string, from: number): number {
  const closings = /^[ \t]*(`{3,}|~{3,})[ \t]*$/gm;
  closings.lastIndex = from;
  for (let closing = closings.exec(text); closing; closing = closings.exec(text)) {
    if (closing[1]?.startsWith(fence)) return closings.lastIndex;
  }
  return text.length;
}

/** An `indexOf` for a reader that only goes forward. It searches nothing twice, and gives `text.length` for no match. */
function createFinder(text: string): (part: string, from: number) => number {
  const found = new Map<string, number>();
  return (part: string, from: number): number => {
    let at = found.get(part) ?? -1;
    if (at < from) at = text.indexOf(part, from);
    found.set(part, at < 0 ? text.length : at);
    return at < 0 ? text.length : at;
  };
}
