// What `land` and `merge` states share: each has the worktree to itself, calls no model, and may end in a conflict.
import { messageOf, RayError } from '../../base/error.js';
import type { StepOutcome } from '../../machine/step.js';
import type { FilesCheckpoint } from '../../machine/workspace.js';
import type { Changes } from '../../workspace/checkpoints.js';
import { listNames } from '../../workspace/git.js';
import { Refusal } from '../../workspace/refusal.js';
import type { Snapshot, Worktree } from '../../workspace/worktree.js';
import { type Step, workspaceOf } from '../context.js';
import { failed } from '../failure.js';
import { outcomeFromOutput, retryKept } from '../transition/outcome.js';
import { policyOf } from '../transition/policy.js';

export interface Action {
  worktree: Worktree;
  /** The files as they are. */
  checkpoint: FilesCheckpoint;
  /** Sets the files, and makes that a checkpoint. */
  moveTo(to: Snapshot, changes: Changes): Promise<FilesCheckpoint>;
  /** Throws. If an `on_error` state will take the conflict, `writeMarkers` is called first. */
  conflict(what: string, files: string[], writeMarkers: () => Promise<unknown>): Promise<never>;
}

/** `act` gives the state's output. */
export async function runAction(step: Step, act: (action: Action) => Promise<string>): Promise<StepOutcome> {
  const { request, context, scope, hash } = step;
  const kept = await retryKept(step);
  if (kept) return kept;
  const given = context.standIn?.(request, step.cwd);
  if (given)
    return 'failure' in given
      ? failed({ code: 'step_failed', message: given.failure })
      : outcomeFromOutput(step, given);
  try {
    const { session, worktree } = workspaceOf(step, step.settings.land ? 'land' : 'merge');
    const label = `${request.stepId} ${request.state}`;
    const text = await session.exclusive(worktree.name, async () => {
      const others = session.agentsIn(worktree.name).filter((id) => id !== request.agentId);
      if (others.length > 0) {
        throw new Refusal(
          'worktree_busy',
          `${listNames(others)} is still at work in the worktree. Join the workers first.`,
        );
      }
      const moveTo = async (to: Snapshot, changes: Changes): Promise<FilesCheckpoint> => {
        await worktree.restore(to);
        return session.save(worktree, label, changes);
      };
      const checkpoint = await session.save(worktree, label);
      return act({ worktree, checkpoint, moveTo, conflict: (...args) => refuseConflict(step, ...args) });
    });
    return await outcomeFromOutput(step, { text });
  } catch (error) {
    context.signal.throwIfAborted();
    const code = error instanceof Refusal ? error.reason : error instanceof RayError ? error.code : 'unavailable';
    return failed({ code, message: `${scope.describe(request.state)}: ${messageOf(error)}` }, { hash });
  }
}

async function refuseConflict(
  step: Step,
  what: string,
  files: string[],
  writeMarkers: () => Promise<unknown>,
): Promise<never> {
  const policy = policyOf(step);
  const isHandled = policy?.own !== undefined || policy?.workflow !== undefined || step.request.isGuarded;
  if (isHandled) await writeMarkers();
  const sequel = isHandled
    ? 'The worktree holds the merge, with conflict markers to resolve.'
    : 'No file was changed. Give the state an on_error that resolves conflicts, then resume.';
  throw new Refusal('merge_conflict', `the change conflicts with ${what} in: ${listNames(files)}. ${sequel}`);
}
