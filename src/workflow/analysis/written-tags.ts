// Finds the tags that are written in a prompt or in a script's source. Nothing is run, so it is a best guess.
import { extname } from 'node:path';
import { withoutComments } from '../../language/states/comments.js';
import { hasTarget, isFork } from '../../language/tags/check-tag.js';
import { parseTags } from '../../language/tags/parse-tags.js';
import { TAG_NAMES, type Tag, type TagName } from '../../language/tags/tag.js';
import { COMPUTED, readEmitCalls } from './emit-calls.js';

export type TagWithLine = Tag & { line?: number };

export interface WrittenTags {
  tags: TagWithLine[];
  /** Whether the script also hands over a transition that cannot be read. */
  opaque: boolean;
  /** Whether the script hands over a transition outside any branch. */
  alwaysEmits: boolean;
  /** As `alwaysEmits`, but a fork with no `next` does not count. */
  alwaysMoves: boolean;
  /** Those of `tags` that are handed over with `ray emit`. */
  emitted: TagWithLine[];
  /** The names given to `ray emit set`. */
  sets: string[];
}

type Found = Tag & { offset: number };

/** Each match is an escape character and the character that is meant. */
const ESCAPE: Record<string, RegExp> = {
  '.sh': /\\["'<>]/g,
  '.ps1': /`"|""(?![\s>])|(?<!=)""/g,
  '.bat': /\^["<>]/g,
  '.mjs': /\\["'/]/g,
};
const OPENING: RegExp = new RegExp(`<(${TAG_NAMES.join('|')})\\s+[\\w-]+=|<(result)>`, 'g');
/** How far a tag that the parser could not read is followed. */
const REACH = 500;
const LOOSE_END: RegExp = /\n|<[a-z]|$/;

export function tagsOfPrompt(body: string, firstLine: number): TagWithLine[] {
  return withLines(findTags(body), body, firstLine);
}

export function tagsOfScript(state: string, source: string): WrittenTags {
  const extension = extname(state);
  const code = withoutComments(state, source);
  const plain = code.replace(ESCAPE[extension] ?? '', (written) => written.slice(1));
  const emitted = readEmitCalls(code, extension === '.mjs');
  const emittedTags = withLines(emitted.tags, code, 1);
  const lines = code.split('\n');
  const unconditional =
    /^(?:exec |& |@|call )?["$%{]*(?:env:)?RAYMOND_BIN|^(?:await )?(?:exec\w*|spawn\w*|emit)\(|^\w+\(process\.env\.RAYMOND_BIN,/;
  const always = emittedTags.filter(({ line = 0 }) => unconditional.test(lines[line - 1] ?? ''));
  return {
    tags: [...withLines(findTags(plain), plain, 1), ...emittedTags].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
    opaque: emitted.opaque,
    alwaysEmits: always.length > 0,
    alwaysMoves: always.some(({ name, attributes }) => !isFork(name) || attributes.next),
    emitted: emittedTags,
    sets: emitted.sets,
  };
}

function findTags(text: string): Found[] {
  const tags = parseTags(text).tags;
  const loose: Found[] = [];
  let index = 0;
  let covered = 0;
  for (const opening of text.matchAll(OPENING)) {
    for (let tag = tags[index]; tag && tag.offset <= opening.index; tag = tags[++index]) {
      covered = text.indexOf(`</${tag.name}>`, tag.offset);
    }
    if (opening.index >= covered) loose.push(readLoosely(text, opening));
  }
  return [...tags, ...loose].sort((a, b) => a.offset - b.offset);
}

/** A tag that is left open in prose, or cut up by a script's own quotes. */
function readLoosely(text: string, opening: RegExpExecArray): Found {
  const name = (opening[1] ?? opening[2]) as TagName;
  const rest = text.slice(opening.index + 1, opening.index + REACH);
  const line = rest.slice(0, rest.search(LOOSE_END));
  const attributes: Record<string, string> = Object.create(null);
  for (const [, key = '', , value, clean] of line.matchAll(/\s([\w-]+)=(["']?)([^"'<>]*)(\2(?=[\s>]))?/g)) {
    attributes[key] ??= clean === undefined ? COMPUTED : (value ?? '');
  }
  const body = hasTarget(name) ? new RegExp(`>([^<>]*)</${name}>`).exec(line)?.[1]?.trim() : undefined;
  return { name, attributes, body: body ?? COMPUTED, offset: opening.index };
}

function withLines(tags: Found[], text: string, firstLine: number): TagWithLine[] {
  let line = firstLine;
  let lineEnd = text.indexOf('\n');
  return tags.map(({ name, attributes, body, offset }) => {
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = text.indexOf('\n', lineEnd + 1)) line++;
    return { name, attributes, body, line };
  });
}
