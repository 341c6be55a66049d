// Finds a directory's latest conversation, for `--continue-session`.
import { createReadStream, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Turn } from '../backend.js';
import { type Conversations, idOf } from './conversations.js';

/**
 * The folder that lists conversations whose turn has not succeeded. `findLatest` skips them, or a retry would continue
 * from its own failed attempt and send the prompt twice.
 */
const UNFINISHED: string = 'ray-unfinished';

/** The id of the conversation last written to in the turn's directory. */
export async function findLatest(conversations: Conversations, turn: Turn): Promise<string | undefined> {
  const cwd = await realpath(turn.cwd);
  const files = await conversations.candidates({ ...turn, cwd });
  const dated = await Promise.all(files.map(async (file) => ({ file, stats: await stat(file).catch(() => {}) })));
  dated.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
  for (const { file, stats } of dated) {
    if (!stats?.size || existsSync(join(conversations.home(turn.env), UNFINISHED, idOf(file)))) continue;
    if ((await conversations.belongsTo?.(file, cwd)) ?? true) return idOf(file);
  }
  return undefined;
}

export function markUnfinished(home: string, id: string): void {
  try {
    mkdirSync(join(home, UNFINISHED), { recursive: true });
    writeFileSync(join(home, UNFINISHED, id), '');
  } catch {
    // Where this cannot be written, neither can the conversation.
  }
}

export function markFinished(home: string, id: string): void {
  rmSync(join(home, UNFINISHED, id), { force: true });
}

/** The first line of a conversation's file, which says where and from what it was made. */
export async function readHeader<Header>(file: string): Promise<Header | undefined> {
  const input = createReadStream(file);
  try {
    for await (const line of createInterface({ input })) return JSON.parse(line);
  } catch {
    // A file that was cut short holds no conversation.
  } finally {
    input.destroy();
  }
  return undefined;
}
