// The change between a commit and a tree, as a patch and in numbers.
import { git, itemsOf } from './git.js';
import type { Repository } from './repository.js';

export interface ChangedFile {
  path: string;
  old_path?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Null for a binary file. */
  additions: number | null;
  deletions: number | null;
}

export interface DiffSummary {
  files: ChangedFile[];
  stats: { files: number; additions: number; deletions: number };
}

const MAX_LISTED_FILES = 1000;
const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
/** Plumbing, run in the user's checkout, so that neither a setting nor the change's own `.gitattributes` can hide a line. */
const DIFF: string[] = ['diff-tree', '-r', '--find-renames', '--ignore-submodules=none'];

export async function writePatch(repository: Repository, from: string, to: string, output: string): Promise<void> {
  await git(repository.path, [...DIFF, '--patch', '--binary', from, to], {
    output,
    settings: ['core.quotePath=false'],
  });
}

export async function summarize(repository: Repository, from: string, to: string): Promise<DiffSummary> {
  const list = async (format: string): Promise<string[]> =>
    itemsOf(await git(repository.path, [...DIFF, '-z', format, from, to]));
  const [names, counts] = await Promise.all([list('--name-status'), list('--numstat')]);
  const files: ChangedFile[] = [];
  for (let name = 0, count = 0; name < names.length; ) {
    const status = STATUS[names[name++]?.[0] ?? ''] ?? 'modified';
    const old = status === 'renamed' ? names[name++] : undefined;
    const [additions = null, deletions = null] = (counts[count] ?? '')
      .split('\t', 2)
      .map((n) => (n === '-' ? null : +n));
    files.push({ path: names[name++] ?? '', old_path: old, status, additions, deletions });
    count += old === undefined ? 1 : 3;
  }
  const sum = (key: 'additions' | 'deletions'): number => files.reduce((total, file) => total + (file[key] ?? 0), 0);
  const stats = { files: files.length, additions: sum('additions'), deletions: sum('deletions') };
  return { files: files.slice(0, MAX_LISTED_FILES), stats };
}
