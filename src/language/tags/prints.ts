import { advance, type ElementName, holdsText, type LexerState, LONGEST_NAME } from './opening-tag.js';
import { TAG_NAMES } from './tag.js';

const OPENING: RegExp = new RegExp(`(\`?)<(print|${TAG_NAMES.join('|')})(?=[ \\t\\r\\n>])`, 'g');

interface Element {
  name: ElementName;
  afterBacktick: boolean;
  state: LexerState | 'body';
  parts: string[];
}

/**
 * Reports each `<print>` as soon as it closes, wherever the chunks are cut. A stream cannot take back what it has shown,
 * so nothing after an open `<result>` or `<ask>` is a print until that tag closes.
 */
export function createPrintReader(onPrint: (text: string) => void): (chunk: string) => void {
  let element: Element | undefined;
  let text = '';
  let at = 0;

  return (chunk: string): void => {
    text = text.slice(at) + chunk;
    at = 0;
    let more = true;
    while (more) {
      if (!element) more = findOpening();
      else more = element.state === 'body' ? readBody(element) : readAttributes(element);
    }
  };

  function findOpening(): boolean {
    OPENING.lastIndex = at;
    const match = OPENING.exec(text);
    at = match ? OPENING.lastIndex : Math.max(at, text.length - LONGEST_NAME - '`<'.length);
    if (match) element = { name: match[2] as ElementName, afterBacktick: match[1] === '`', state: 'gap', parts: [] };
    return match !== null;
  }

  function readAttributes(open: Element): boolean {
    for (; at < text.length && open.state !== 'body'; at++) {
      if (open.state === '"' || open.state === "'") {
        const quote = text.indexOf(open.state, at);
        at = quote < 0 ? text.length - 1 : quote;
      }
      const char = text.charAt(at);
      if (open.state === 'end') {
        if (holdsText(open.name) && !(open.afterBacktick && char === '`')) open.state = 'body';
        else element = undefined;
        return true;
      }
      open.state = advance(open.state, char);
      if (open.state === 'broken') {
        element = undefined;
        return true;
      }
    }
    return false;
  }

  function readBody(open: Element): boolean {
    const closing = `</${open.name}>`;
    const found = text.indexOf(closing, at);
    const end = found < 0 ? Math.max(at, text.length - closing.length + 1) : found;
    if (open.name === 'print') open.parts.push(text.slice(at, end));
    at = found < 0 ? end : end + closing.length;
    if (found < 0) return false;
    element = undefined;
    if (open.name === 'print') onPrint(open.parts.join(''));
    return true;
  }
}
