// Finds the calls of `ray emit` in the source of a shell or Node script.
import { TAG_NAMES, type Tag, type TagName } from '../../language/tags/tag.js';

export interface EmitCalls {
  tags: (Tag & { offset: number })[];
  /** Whether some call computes its tag's name. */
  opaque: boolean;
  /** The names of the values that it sets. */
  sets: string[];
}

type Arguments = { words: string[]; end: number };

/** Stands for an argument that only the running script knows. */
export const COMPUTED = '${…}';

const SHELL_CALL = /(?:RAYMOND_BIN[}%"]*|\bray)[ \t]+emit[ \t]+/g;
/** `[…, 'emit', 'goto', …]`, or a helper of the script's own: `emit('goto', …)`. */
const NODE_CALL = /(['"`])emit\1\s*,|(?<![\w.]|function )emit\(/g;

/** The transitions that a script hands over with `ray emit`. */
export function readEmitCalls(text: string, node: boolean): EmitCalls {
  const calls: EmitCalls = { tags: [], opaque: false, sets: [] };
  if (node && !text.includes('RAYMOND_BIN')) return calls;
  const pattern = new RegExp(node ? NODE_CALL : SHELL_CALL);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { words, end } = (node ? nodeArguments : shellWords)(text, pattern.lastIndex);
    const tag = toTag(words);
    if (tag) calls.tags.push({ ...tag, offset: match.index });
    else if (words[0] === 'set') calls.sets.push(words[1] ?? COMPUTED);
    else calls.opaque ||= words[0] !== 'print';
    pattern.lastIndex = end;
  }
  return calls;
}

function toTag([name, ...rest]: string[]): Tag | undefined {
  if (!TAG_NAMES.includes(name as TagName)) return undefined;
  const attributes: Record<string, string> = Object.create(null);
  let body: string | undefined;
  let literal = false;
  for (let index = 0; index < rest.length; index++) {
    const word = rest[index] ?? '';
    const option = literal ? null : /^--([\w-]+)(?:=(.*))?$/s.exec(word);
    if (word === '--' && !literal) literal = true;
    else if (option) attributes[option[1]?.replaceAll('-', '_') ?? ''] = option[2] ?? rest[++index] ?? '';
    else body ??= word;
  }
  const { body_file: bodyFile, input_file: inputFile, ...named } = attributes;
  if (inputFile !== undefined) named.input = COMPUTED;
  return { name: name as TagName, attributes: named, body: bodyFile === undefined ? (body?.trim() ?? '') : COMPUTED };
}

/** The words up to the end of a shell command, without their quotes. */
function shellWords(text: string, start: number): Arguments {
  const words: string[] = [];
  let word: string | undefined;
  let quote = '';
  let at = start;
  for (; at < text.length; at++) {
    const char = text.charAt(at);
    const next = text.charAt(at + 1);
    if (quote !== "'" && '\\^`'.includes(char) && next === '\n') at++;
    else if (quote !== "'" && char === '\\' && /["'$ \\]/.test(next)) word = (word ?? '') + text.charAt(++at);
    else if (quote !== "'" && char === '$' && next === '(') {
      at = closingBracket(text, at + 1);
      word = (word ?? '') + COMPUTED;
    } else if (char === quote || (!quote && `"'`.includes(char))) {
      quote = quote ? '' : char;
      word ??= '';
    } else if (quote || !/[\s;&|<>)]/.test(char)) {
      if (!quote && word === undefined && char === '#') break;
      word = (word ?? '') + char;
    } else {
      if (word !== undefined) words.push(word);
      word = undefined;
      if (!' \t'.includes(char)) break;
    }
  }
  return { words: word === undefined ? words : [...words, word], end: at };
}

function closingBracket(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if (text.charAt(at) === '(') depth++;
    if (text.charAt(at) === ')' && --depth === 0) return at;
  }
  return text.length;
}

/** The items up to the end of a JavaScript list. Only a lone string counts as known. */
function nodeArguments(text: string, start: number): Arguments {
  const words: string[] = [];
  let from = start;
  let depth = 0;
  let quote = '';
  let at = start;
  for (; at < text.length && depth >= 0; at++) {
    const char = text.charAt(at);
    if (quote) {
      if (char === '\\') at++;
      else if (char === quote) quote = '';
      continue;
    }
    if (`"'\``.includes(char)) quote = char;
    if ('([{'.includes(char)) depth++;
    if (')]}'.includes(char)) depth--;
    if (depth >= 0 && (depth > 0 || char !== ',')) continue;
    const item = text.slice(from, at).trim();
    if (item) words.push(/^(?:'[^']*'|"[^"]*"|`[^`]*`)$/.test(item) ? item.slice(1, -1) : COMPUTED);
    from = at + 1;
  }
  return { words, end: at };
}
