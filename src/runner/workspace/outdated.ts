import type { Ask } from '../../machine/ask.js';
import { agentOf, type Run } from '../../machine/run.js';
import { checkpointOf, worktreeOf } from '../../machine/worktrees.js';
import { currentFiles } from '../../workspace/checkpoints.js';
import { Worktree } from '../../workspace/worktree.js';
import { repositoryOf } from '../transfer/workspace.js';

/** Whether the worktree, if it is on this machine, was edited after an ask showed its diff. A landing checks again. */
export async function wasEditedSince(run: Run, { agentId, diff }: Ask): Promise<boolean> {
  const agent = agentOf(run, agentId);
  const checkpoint = checkpointOf(run, agent);
  const repository = await repositoryOf(run).catch(() => undefined);
  const worktree = repository && (await Worktree.find(repository, run.id, worktreeOf(agent)));
  return checkpoint !== undefined && (await currentFiles(worktree, checkpoint)).tree !== diff?.tree;
}
