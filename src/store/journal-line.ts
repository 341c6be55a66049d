import { crc32 } from 'node:zlib';
import { JOURNAL_FORMAT, type JournalEntry } from '../machine/events.js';

const SUM_LENGTH: number = ',"sum":"00000000"}'.length;

/** One JSON object whose last key is a checksum of the text before it, so that damage that is still JSON shows. */
export function encodeLine({ seq, at, type, ...fields }: JournalEntry): string {
  const head = JSON.stringify({ seq, at, type, ...fields }).slice(0, -1);
  return `${head}${seal(head)}\n`;
}

/** Throws what is wrong with the line. */
export function decodeLine(line: string, seq: number): JournalEntry {
  const head = line.slice(0, -SUM_LENGTH);
  if (line !== head + seal(head)) throw new Error('the line does not match its checksum');
  const entry: JournalEntry = JSON.parse(`${head}}`);
  if (entry.seq !== seq) throw new Error(`event ${seq} should be here, but this is event ${entry.seq}`);
  return entry;
}

/** The format that a first line names, if this version of ray does not know it. Nothing else in it can be trusted. */
export function unknownFormat(firstLine: string): number | undefined {
  const format = Number(/"format":\s*(\d+)/.exec(firstLine)?.[1] ?? JOURNAL_FORMAT);
  return format > JOURNAL_FORMAT ? format : undefined;
}

function seal(head: string): string {
  return `,"sum":"${crc32(head).toString(16).padStart(8, '0')}"}`;
}
