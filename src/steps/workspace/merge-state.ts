// A `.md` state with `merge`: brings the changes of workers, or a branch, into the agent's worktree.
import { RayError } from '../../base/error.js';
import type { StepOutcome } from '../../machine/step.js';
import type { FilesCheckpoint } from '../../machine/workspace.js';
import type { Changes } from '../../workspace/checkpoints.js';
import { listNames } from '../../workspace/git.js';
import { Refusal } from '../../workspace/refusal.js';
import { type Step, workspaceOf } from '../context.js';
import { fillVariables } from '../values/variables.js';
import { type Action, runAction } from './action.js';

interface Source {
  name: string;
  commit: string;
  changes(checkpoint: FilesCheckpoint): Changes;
}

export function runMergeState(step: Step): Promise<StepOutcome> {
  const { merge = '' } = step.settings;
  return runAction(step, async (action) => {
    const sources =
      typeof merge === 'string' ? await workersFor(step, merge) : [await branchFor(step, merge.branch, action)];
    let { checkpoint } = action;
    for (const source of sources) checkpoint = await mergeOne({ ...action, checkpoint }, source);
    return sources.map(({ name }) => name).join('\n');
  });
}

/** The source becomes a parent of the checkpoint, so merging it again after a conflict changes nothing. */
async function mergeOne({ worktree, checkpoint, moveTo, conflict }: Action, source: Source): Promise<FilesCheckpoint> {
  if (await worktree.repository.isAncestor(source.commit, checkpoint.commit)) return checkpoint;
  const { tree, conflicts } = await worktree.repository.merge(checkpoint.commit, source.commit);
  const changes: Changes = { parents: [source.commit], ...source.changes(checkpoint) };
  if (conflicts.length > 0) changes.conflicts = conflicts;
  const apply = (): Promise<FilesCheckpoint> => moveTo({ tree, head: changes.base ?? checkpoint.head }, changes);
  return conflicts.length > 0 ? conflict(source.name, conflicts, apply) : apply();
}

/** Only the word `all` as written means all, so that an answer or a model's output picks one worker and no more. */
async function workersFor(step: Step, written: string): Promise<Source[]> {
  const { workers = [] } = step.request.workspace ?? {};
  const isAll = written.trim().toLowerCase() === 'all';
  const id = fillVariables(step, written).trim();
  const chosen = workers.filter((worker) => (isAll ? worker.isLatest : worker.id === id));
  if (chosen.length === 0 && !isAll) {
    const known = listNames(workers.map((worker) => worker.id));
    const wayOut = known ? `Name one of: ${known}.` : 'Fork it with workspace="own", and join it first.';
    throw new Refusal('nothing_to_merge', `no joined worker with a worktree is named ${JSON.stringify(id)}. ${wayOut}`);
  }
  for (const { checkpoint } of chosen) await workspaceOf(step, 'merge').session.fetch(checkpoint.commit);
  return chosen.map(({ id: name, checkpoint: { commit, merged = [], conflicts } }) => ({
    name,
    commit,
    changes: (own: FilesCheckpoint): Changes => ({
      merged: [...new Set([...(own.merged ?? []), ...merged])],
      conflicts: own.conflicts ?? conflicts,
    }),
  }));
}

async function branchFor(
  step: Step,
  written: string,
  { worktree: { repository }, checkpoint }: Action,
): Promise<Source> {
  const name = fillVariables(step, written).trim();
  const commit = await repository.commitOf(name);
  if (!commit)
    throw new RayError('not_found', `${repository.path} has no branch ${JSON.stringify(name)}. Fetch it, then resume.`);
  // The commits of the branch that the change lands on are no part of the change.
  const isTarget =
    name === step.request.setup.workspace?.branch && (await repository.isAncestor(checkpoint.base, commit));
  return {
    name,
    commit,
    changes: ({ merged = [] }: FilesCheckpoint): Changes =>
      isTarget ? { base: commit } : { merged: [...merged, commit] },
  };
}
