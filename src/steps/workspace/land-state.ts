// A `.md` state with `land`: its body is the commit message.
import { RayError } from '../../base/error.js';
import type { StepOutcome } from '../../machine/step.js';
import { MAIN_WORKTREE } from '../../machine/workspace.js';
import { commitForOwnBranch, type Landed, landOn, targetOf } from '../../workspace/land.js';
import type { Step } from '../context.js';
import { stepEnvironment } from '../environment.js';
import { fillVariables } from '../values/variables.js';
import { type Action, runAction } from './action.js';

export function runLandState(step: Step): Promise<StepOutcome> {
  return runAction(step, (action) => land(step, action));
}

async function land(step: Step, { worktree, checkpoint, moveTo, conflict }: Action): Promise<string> {
  const { request, context, settings, body } = step;
  const message = context.secrets.mask(fillVariables(step, body)).trim();
  if (!message) throw new RayError('invalid', 'its commit message is empty. Write one as the body of the state.');
  if (context.workspaceHost.isTrial)
    throw new RayError('usage', `a trial lands nothing. The message would be:\n${message}`);
  if (settings.land === 'branch' && worktree.name !== MAIN_WORKTREE) {
    throw new RayError(
      'invalid',
      "only the run's main worktree is on its branch. Merge this worker's change, and land there.",
    );
  }
  const branch = settings.land === 'branch' ? undefined : targetOf(request.setup.workspace);
  const { signal } = context;
  const landing = {
    worktree,
    checkpoint,
    message,
    signal,
    approval: request.workspace?.approval,
    env: stepEnvironment(step),
  };
  let landed: Landed;
  try {
    landed = await (branch === undefined ? commitForOwnBranch(landing) : landOn(branch, landing));
  } catch (error) {
    await worktree.restore(checkpoint);
    throw error;
  }
  const { commit } = landed;
  if (landed.how === 'conflict') {
    const { tree, conflicts } = landed;
    return conflict(`the branch ${branch}`, conflicts, () =>
      moveTo({ tree, head: commit }, { base: commit, conflicts }),
    );
  }
  if (landed.how === 'nothing')
    context.onNote({ kind: 'notice', text: `${request.state}: there is no change to land.` });
  const changes = branch === undefined ? { published: commit } : { base: commit, merged: undefined };
  await moveTo({ tree: await worktree.repository.treeOf(commit), head: commit }, { ...changes, conflicts: undefined });
  return commit;
}
