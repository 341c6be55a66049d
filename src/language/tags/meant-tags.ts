// Decides which tags in an output are transitions, and which are only quoted, mentioned or copied from the input.
import { clip } from '../../base/clip.js';
import { createOriginTest } from './echoes.js';
import { type ParsedTags, parseTags } from './parse-tags.js';
import { endsLine, findQuotations, startsLine } from './quotations.js';
import type { Tag } from './tag.js';

export interface OutputTags {
  meant: Tag[];
  /** The tags that a reply only speaks of. */
  mentioned: Tag[];
  /** What is wrong with each tag that was attempted. */
  malformed: string[];
}

type Reading = Omit<OutputTags, 'meant'> & { meant: ParsedTags['tags'] };

export interface ReadOptions {
  /** The state's input and variables. Given only for a numbered state whose own text has no tag. */
  data?: string[];
  /** Given for the reply to a reminder: the labels of the tags that it asked about. */
  asked?: string[];
}

/** A script has no prose, so a tag counts wherever it stands. */
export function readScriptOutput(text: string, { data }: ReadOptions): OutputTags {
  const { tags, malformed } = parseTags(text);
  const reading = withoutEchoes({ meant: tags, mentioned: [], malformed }, text, { data });
  if (!reading.mentioned[0]) return reading;
  const problem = `it printed ${labelOf(reading.mentioned[0])}, which may or may not come from its input. Choose the move with ray emit, as in "$RAYMOND_BIN" emit goto NEXT --input "$text".`;
  return { meant: [], mentioned: [], malformed: [problem] };
}

/** Reads a model's turn. The last message with a transition in it decides, unless a later one mentions another. */
export function readTurn(messages: string[], { data, asked }: ReadOptions): OutputTags {
  let later: Tag[] = [];
  let last: OutputTags | undefined;
  for (const text of messages.toReversed()) {
    const written = readMessage(text, last ? undefined : asked);
    const reading = withoutEchoes(written, text, { data, asked });
    const { meant, mentioned, malformed } = reading;
    if (!last && malformed.length > 0) return reading;
    last ??= reading;
    if (meant.length > 0) {
      const labels = new Set(meant.map(labelOf));
      if (later.every((tag) => labels.has(labelOf(tag)))) return reading;
      return { meant: [], mentioned: [...later, ...meant], malformed: [] };
    }
    if (data !== undefined && mentioned.length > 0) return reading;
    if (written.mentioned.length > 0) later = later.concat(written.mentioned);
  }
  return last ?? { meant: [], mentioned: [], malformed: [] };
}

/** A short form of a tag, which the journal keeps in order to recognise the tag in a later reply. */
export function labelOf({ name, body }: Tag): string {
  return `<${name}>${clip(body.trim().replace(/\s+/g, ' '))}</${name}>`;
}

function readMessage(text: string, asked: string[] | undefined): Reading {
  const quoted: Reading['meant'] = [];
  const reasoned: Reading['meant'] = [];
  let own = '';
  for (const { start, end, kind } of findQuotations(text)) {
    own += text.slice(own.length, start) + (kind === 'prose' || kind === 'code' ? '.' : ' ').repeat(end - start);
    if (kind === 'prose' || kind === 'print') continue;
    for (const tag of parseTags(text.slice(start, end)).tags)
      (kind === 'reasoning' ? reasoned : quoted).push({ ...tag, offset: start + tag.offset, end: start + tag.end });
  }
  own += text.slice(own.length);

  const { tags, malformed } = parseTags(own);
  const bare = rowsOf(own, tags).flatMap((row) => (startsOrEndsLine(own, row) ? row : []));
  if (bare.length > 0) return { meant: bare, mentioned: [], malformed };
  const spoken = [...quoted, ...tags];
  // Asked for a tag, a model may wrap it as code, or say it again in a sentence. Its reasoning is still no answer.
  const labels = new Set(asked);
  const meant = asked && holdsOnlyTags(text) ? spoken : spoken.filter((tag) => labels.has(labelOf(tag)));
  return { meant, mentioned: [...spoken, ...reasoned], malformed };
}

/** Groups tags that directly follow each other on a line, such as forks and their join. All of a group count, or none. */
function rowsOf(text: string, tags: ParsedTags['tags']): ParsedTags['tags'][] {
  const rows: ParsedTags['tags'][] = [];
  for (const tag of tags) {
    const row = rows.at(-1);
    if (row && /^[ \t]*$/.test(text.slice(row.at(-1)?.end, tag.offset))) row.push(tag);
    else rows.push([tag]);
  }
  return rows;
}

function startsOrEndsLine(text: string, row: ParsedTags['tags']): boolean {
  return startsLine(text, row[0]?.offset ?? 0) || endsLine(text, row.at(-1)?.end ?? 0);
}

function holdsOnlyTags(text: string): boolean {
  const { tags } = parseTags(text);
  const gaps = [...tags, undefined].map((tag, index) => text.slice(tags[index - 1]?.end ?? 0, tag?.offset));
  return gaps.every((gap) => !/[^\s`~>.]/.test(gap.replace(/(?:```|~~~)\w+/g, '')));
}

/** With `data`, mentions and copied tags are ordinary output. Only tags of unclear origin are left as `mentioned`. */
function withoutEchoes(reading: Reading, text: string, { data, asked }: ReadOptions): OutputTags {
  if (data === undefined) return reading;
  if (reading.meant.length === 0 && reading.malformed.length === 0) return { ...reading, mentioned: [] };
  const originOf = createOriginTest(data, text);
  const origins = reading.meant.map((tag) => (asked?.includes(labelOf(tag)) ? 'state' : originOf(tag)));
  const mentioned = reading.meant.filter((_, index) => origins[index] === 'unclear');
  const meant = reading.meant.filter((_, index) => origins[index] === 'state');
  // A fault names its tag, and is the input's only if that has such a tag.
  const malformed = reading.malformed.filter(
    (fault) =>
      !data
        .join()
        .toLowerCase()
        .includes(/<[\w-]+/.exec(fault)?.[0] ?? '</'),
  );
  return mentioned.length > 0
    ? { meant: [], mentioned: [...mentioned, ...meant], malformed: [] }
    : { meant, mentioned, malformed };
}
