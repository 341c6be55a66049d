import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from './sandbox.js';

export function runFolder(box: Sandbox, runId: string): string {
  return join(box.home, '.local/state/raymond/runs', runId);
}

export function journalOf(box: Sandbox, runId: string) {
  const lines = readFileSync(join(runFolder(box, runId), 'journal.jsonl'), 'utf8').trim();
  return lines.split('\n').map((line) => JSON.parse(line));
}

/** The files below a folder that hold a text. */
export function filesWith(folder: string, text: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));
}
