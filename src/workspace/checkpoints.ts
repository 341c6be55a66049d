// Turns a worktree's files into checkpoints, and brings it back to one.
import type { FilesCheckpoint } from '../machine/workspace.js';
import { checkpointRef } from './names.js';
import type { Snapshot, Worktree } from './worktree.js';

/** What a merge or a landing changes beside the files. `parents` are further parents of the checkpoint's commit. */
export type Changes = Partial<Pick<FilesCheckpoint, 'base' | 'merged' | 'conflicts' | 'published'>> & {
  parents?: string[];
};

export function isAt(now: Snapshot, checkpoint: Snapshot): boolean {
  return now.tree === checkpoint.tree && now.head === checkpoint.head;
}

/** `last` itself if nothing changed. Its parents keep every earlier checkpoint, and the agent's own commits, from git's gc. */
export async function saveCheckpoint(
  { repository, runId, name }: Worktree,
  last: FilesCheckpoint,
  now: Snapshot,
  label: string,
  changes?: Changes,
): Promise<FilesCheckpoint> {
  if (isAt(now, last) && !changes) return last;
  const { parents = [], ...rest } = changes ?? {};
  const head = now.head === last.head ? [] : [now.head];
  const commit = await repository.commit(now.tree, [last.commit, ...head, ...parents], `ray checkpoint: ${label}`);
  await repository.setOwnRef(checkpointRef(runId, name), commit);
  return { ...last, ...rest, tree: now.tree, head: now.head, commit, number: last.number + 1 };
}

/** Returns the ref that keeps the files as they were, if they are in no checkpoint. */
export async function goBack(
  worktree: Worktree,
  to: FilesCheckpoint,
  now: Snapshot,
  marked: FilesCheckpoint,
): Promise<string | undefined> {
  const isRecorded = isAt(now, marked) && marked.number < to.number;
  const ref = isRecorded ? undefined : await worktree.repository.keep(worktree.runId, now, to.commit);
  await worktree.restore(to, now.head);
  return ref;
}

/** The files as a step would find them: the worktree's if it has been idle since the checkpoint, else the checkpoint's. */
export async function currentFiles(worktree: Worktree | undefined, checkpoint: FilesCheckpoint): Promise<Snapshot> {
  const marker = worktree?.marker();
  const isIdle = marker?.running.length === 0 && marker.checkpoint.commit === checkpoint.commit;
  return worktree && isIdle ? worktree.snapshot() : checkpoint;
}
