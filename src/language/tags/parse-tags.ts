import { MAX_AGENTS } from '../../base/limits.js';
import {
  advance,
  type ElementName,
  holdsText,
  isElementName,
  isSpace,
  type LexerState,
  LONGEST_NAME,
} from './opening-tag.js';
import { TAG_NAMES, type Tag } from './tag.js';

export interface ParsedTags {
  tags: (Tag & { offset: number; end: number })[];
  /** What is wrong with each kind of tag that was attempted and cannot be read. A mention in prose is no attempt. */
  malformed: string[];
}

interface Opening {
  attributes: Record<string, string>;
  /** Where the body starts, or nothing if the attributes cannot be read. */
  end: number | undefined;
  hasAttributes: boolean;
}

/** Room for a fork for every agent that a run can have. */
const MAX_TAGS: number = 2 * MAX_AGENTS;
const TOO_MANY: string = `the output passes the limit of ${MAX_TAGS} tags. Write one, or forks for up to ${MAX_AGENTS} agents.`;
const NAMES: string = TAG_NAMES.join('|');
const MENTION: RegExp = new RegExp(`<(?:${NAMES})(?:\\s*/?>|\\s+[^\\s=<>]+\\s*=)|</(?:${NAMES})>`);

/** Whether a state's own text mentions a transition tag. If so, it does not go on to the next number by itself. */
export function mentionsTag(text: string): boolean {
  return MENTION.test(text);
}

/** Finds the transition tags in any text, in time proportional to its length. Prints are read as they arrive. */
export function parseTags(text: string): ParsedTags {
  const tags: ParsedTags['tags'] = [];
  const neverClosed = new Set<ElementName>();
  const failed = new Map<ElementName, { fault: string; deliberate: boolean }>();
  const malformed = new Set<string>();

  for (let at = text.indexOf('<'), next = 0; at >= 0; at = text.indexOf('<', next)) {
    next = at + 1;
    const closes = text.charAt(next) === '/';
    const name = nameAt(text, closes ? next + 1 : next);
    if (!name) continue;
    if (closes) {
      // A closing tag shows that the opening which failed was meant as a tag.
      const fault = failed.get(name)?.fault;
      if (fault) malformed.add(fault);
      continue;
    }

    const { attributes, end, hasAttributes } = readOpening(text, next + name.length);
    if (end !== undefined && text.charAt(at - 1) === '`' && text.charAt(end) === '`') continue;
    const closing = `</${name}>`;
    const stop = end === undefined || neverClosed.has(name) ? -1 : text.indexOf(holdsText(name) ? closing : '<', end);
    if (end !== undefined && stop < 0) neverClosed.add(name);

    if (stop >= 0 && text.startsWith(closing, stop)) {
      const body = text.slice(end, stop);
      next = stop + closing.length;
      if (name !== 'print')
        tags.push({ name, attributes, body: name === 'result' ? body : body.trim(), offset: at, end: next });
      if (tags.length > MAX_TAGS) return { tags, malformed: [TOO_MANY] };
      failed.delete(name);
    } else if (name !== 'print' && !failed.get(name)?.deliberate) {
      const deliberate = hasAttributes || (end !== undefined && looksMeant(text, name, at, end));
      failed.set(name, { fault: describeFault(name, end !== undefined), deliberate });
    }
  }

  if (tags.length === 0) for (const { fault, deliberate } of failed.values()) if (deliberate) malformed.add(fault);
  return { tags, malformed: [...malformed] };
}

function nameAt(text: string, start: number): ElementName | undefined {
  for (let end = start; end <= start + LONGEST_NAME; end++) {
    const char = text.charAt(end);
    if ((char >= 'a' && char <= 'z') || char === '-') continue;
    if (end === start || !(char === '>' || char === '/' || isSpace(char))) return undefined;
    const name = text.slice(start, end);
    return isElementName(name) ? name : undefined;
  }
  return undefined;
}

// A `<` outside quotes stops it, so no character is read by more than three calls (unquoted, in ", in '): time is linear.
export function readOpening(text: string, start: number): Opening {
  const attributes: Record<string, string> = Object.create(null);
  let hasAttributes = false;
  let state: LexerState = 'gap';
  let name = '';
  let mark = start;
  for (let at = start; at < text.length && state !== 'broken'; at++) {
    const before: LexerState = state;
    state = advance(before, text.charAt(at));
    if (state === before) continue;
    if (state === 'end') return { attributes, end: at + 1, hasAttributes };
    if (before === 'name') name = text.slice(mark, at);
    hasAttributes ||= state === 'value';
    mark = at;
    if (state === '"' || state === "'") {
      at = text.indexOf(state, mark + 1);
      if (at < 0) break;
      attributes[name] = text.slice(mark + 1, at);
      state = 'gap';
    }
  }
  return { attributes, end: undefined, hasAttributes };
}

/** An unclosed tag is more than prose if it starts a line, or if a name follows it directly. */
function looksMeant(text: string, name: ElementName, start: number, end: number): boolean {
  if (start === 0 || text.charAt(start - 1) === '\n') return true;
  return !holdsText(name) && /\w/.test(text.charAt(end));
}

function describeFault(name: ElementName, opened: boolean): string {
  if (!opened) return `the opening <${name}> tag cannot be read. Write each attribute as name="value", and end with >.`;
  return holdsText(name)
    ? `<${name}> is never closed. End it with </${name}>.`
    : `<${name}> must hold one name and end with </${name}>.`;
}
