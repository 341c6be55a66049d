// Decides which tags in an output are transitions, and which are only quoted, mentioned or copied from the input.
import { clip } from '../../base/clip.js';
import { createEchoTest } from './echoes.js';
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

export interface ReadOptions {
  /** The state's input. Given only for a numbered state whose own text has no tag. */
  data?: string;
  /** Given for the reply to a reminder: the labels of the tags that it asked about. */
  asked?: string[];
}

/** A script has no prose, so a tag counts wherever it stands. */
export function readScriptOutput(text: string, { data }: ReadOptions): OutputTags {
  const { tags, malformed } = parseTags(text);
  return withoutEchoes({ meant: tags, mentioned: [], malformed }, data);
}

/** Reads a model's turn. The last message with a transition in it decides. */
export function readTurn(messages: string[], { data, asked }: ReadOptions): OutputTags {
  const last = withoutEchoes(readMessage(messages.at(-1) ?? '', asked), data);
  if (last.meant.length > 0 || last.malformed.length > 0) return last;
  const earlier = messages.slice(0, -1).map((message) => readMessage(message, undefined));
  const candidates = earlier.filter(({ meant }) => meant.length > 0).map((each) => withoutEchoes(each, data));
  return candidates.findLast(({ meant }) => meant.length > 0) ?? last;
}

/** A short form of a tag, which the journal keeps in order to recognise the tag in a later reply. */
export function labelOf({ name, body }: Tag): string {
  return `<${name}>${clip(body.trim().replace(/\s+/g, ' '))}</${name}>`;
}

function readMessage(text: string, asked: string[] | undefined): OutputTags {
  const quoted: Tag[] = [];
  const reasoned: Tag[] = [];
  let own = '';
  for (const { start, end, kind } of findQuotations(text)) {
    own += text.slice(own.length, start) + (kind === 'prose' ? '.' : ' ').repeat(end - start);
    if (kind !== 'quotation' && kind !== 'reasoning') continue;
    for (const tag of parseTags(text.slice(start, end)).tags) (kind === 'quotation' ? quoted : reasoned).push(tag);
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

/** If the state's own text has no tag, a tag that is only mentioned or was copied from `data` is ordinary output. */
function withoutEchoes(reading: OutputTags, data: string | undefined): OutputTags {
  if (data === undefined) return reading;
  if (reading.meant.length === 0 && reading.malformed.length === 0) return { ...reading, mentioned: [] };
  const isEcho = createEchoTest(data);
  if (!isEcho) return { ...reading, mentioned: [] };
  return { meant: reading.meant.filter((tag) => !isEcho(tag)), mentioned: [], malformed: [] };
}
