// The one rule for which tags in an output count. A transition must be one that the author or the model meant.
import { clip } from '../../base/clip.js';
import { createEchoTest } from './echoes.js';
import { type ParsedTags, parseTags } from './parse-tags.js';
import { endsLine, findQuotations, startsLine } from './quotations.js';
import type { Tag } from './tag.js';

export interface Reading {
  meant: Tag[];
  /** The tags that a reply only speaks of. */
  mentioned: Tag[];
  /** What is wrong with each tag that was attempted. */
  malformed: string[];
}

export interface Circumstances {
  /** Given for a numbered state that writes no tag itself: the text that it was handed, which is data. */
  data?: string;
  /** Given for the reply to a reminder: the labels of the tags that it asked about. */
  asked?: string[];
}

/** A script has no prose, so a tag counts wherever it stands. */
export function readScriptOutput(text: string, { data }: Circumstances): Reading {
  const { tags, malformed } = parseTags(text);
  return withoutData({ meant: tags, mentioned: [], malformed }, data);
}

/** Reads a model's turn. The last message that means a tag decides. */
export function readTurn(messages: string[], { data, asked }: Circumstances): Reading {
  const last = withoutData(readMessage(messages.at(-1) ?? '', asked), data);
  if (last.meant.length > 0 || last.malformed.length > 0) return last;
  const earlier = messages.slice(0, -1).map((message) => readMessage(message, undefined));
  const candidates = earlier.filter(({ meant }) => meant.length > 0).map((each) => withoutData(each, data));
  return candidates.findLast(({ meant }) => meant.length > 0) ?? last;
}

/** What makes a tag the same in a later reply. It is short, since the journal keeps it. */
export function labelOf({ name, body }: Tag): string {
  return `<${name}>${clip(body.trim().replace(/\s+/g, ' '))}</${name}>`;
}

function readMessage(text: string, asked: string[] | undefined): Reading {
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
  const bare = rowsOf(own, tags).flatMap((row) => (standsBare(own, row) ? row : []));
  if (bare.length > 0) return { meant: bare, mentioned: [], malformed };
  const spoken = [...quoted, ...tags];
  // Asked for a tag, a model may wrap it as code, or say it again in a sentence. Its reasoning is still no answer.
  const labels = new Set(asked);
  const meant = asked && holdsOnlyTags(text) ? spoken : spoken.filter((tag) => labels.has(labelOf(tag)));
  return { meant, mentioned: [...spoken, ...reasoned], malformed };
}

/** Tags that follow each other on a line stand or fall together, as forks and their join do. */
function rowsOf(text: string, tags: ParsedTags['tags']): ParsedTags['tags'][] {
  const rows: ParsedTags['tags'][] = [];
  for (const tag of tags) {
    const row = rows.at(-1);
    if (row && /^[ \t]*$/.test(text.slice(row.at(-1)?.end, tag.offset))) row.push(tag);
    else rows.push([tag]);
  }
  return rows;
}

function standsBare(text: string, row: ParsedTags['tags']): boolean {
  return startsLine(text, row[0]?.offset ?? 0) || endsLine(text, row.at(-1)?.end ?? 0);
}

function holdsOnlyTags(text: string): boolean {
  const { tags } = parseTags(text);
  const gaps = [...tags, undefined].map((tag, index) => text.slice(tags[index - 1]?.end ?? 0, tag?.offset));
  return gaps.every((gap) => !/[^\s`~>.]/.test(gap.replace(/(?:```|~~~)\w+/g, '')));
}

/** With no tag in the state's own text, a mention is part of the output, and so is a tag that was handed in. */
function withoutData(reading: Reading, data: string | undefined): Reading {
  if (data === undefined) return reading;
  if (reading.meant.length === 0 && reading.malformed.length === 0) return { ...reading, mentioned: [] };
  const isEcho = createEchoTest(data);
  if (!isEcho) return { ...reading, mentioned: [] };
  return { meant: reading.meant.filter((tag) => !isEcho(tag)), mentioned: [], malformed: [] };
}
