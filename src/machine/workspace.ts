// What a run knows of its files: each worktree's last checkpoint, and which change may land.
import type { Agent } from './agent.js';
import type { Actor, Ask, Question } from './ask.js';
import type { Run } from './run.js';
import type { Text } from './text.js';

export interface WorkspaceSetup {
  /** The top of the user's checkout, relative to the project. */
  repo: string;
  /** The commit that the run starts from, and its tree. */
  base: string;
  tree: string;
  /** Where the change lands. Left out if the run did not start from a branch. */
  branch?: string;
  copy?: string[];
  setup?: string;
}

/** The files of a worktree at one point, as git objects. */
export interface FilesCheckpoint {
  /** Counts up within a worktree, since the outcomes of agents that share it may arrive out of order. */
  number: number;
  commit: string;
  tree: string;
  /** The worktree's own `HEAD`. */
  head: string;
  /** The commit that the change is measured from. */
  base: string;
  /** Commits of other branches that were merged in, and become parents of the landing. */
  merged?: string[];
  /** The files in which a merge left conflict markers. */
  conflicts?: string[];
  /** The last commit that `land: branch` made. */
  published?: string;
}

/** The change that an ask shows. */
export interface ShownDiff {
  base: string;
  tree: string;
  /** The name of the patch among the ask's files. */
  patch: string;
  /** The changed files and their totals, as JSON. */
  summary: Text;
}

/** What the last ask with a diff showed, and who has approved that change. */
export interface Approval {
  askId: string;
  base: string;
  tree: string;
  isApproved: boolean;
  approvers: string[];
}

/** What a step is told of its worktree. */
export interface WorkspaceRequest {
  name: string;
  checkpoint: FilesCheckpoint;
  /** Whether another agent may be at work in it. */
  isShared: boolean;
  /** Whether an edit by hand has just been recorded. */
  wasEdited?: boolean;
  approval?: Approval;
  /** For a state that may merge: the joined workers that have a worktree of their own. */
  workers?: { id: string; checkpoint: FilesCheckpoint; isLatest: boolean }[];
}

/** The first agent's worktree. One that a worker has to itself is named after the worker. */
export const MAIN_WORKTREE = 'main';

export function worktreeOf(agent: Agent): string {
  return agent.worktree ?? MAIN_WORKTREE;
}

export function firstCheckpoints({ base, tree }: WorkspaceSetup): Record<string, FilesCheckpoint> {
  return { [MAIN_WORKTREE]: { number: 0, commit: base, tree, head: base, base } };
}

export function checkpointOf(run: Run, agent: Agent): FilesCheckpoint | undefined {
  return run.checkpoints?.[worktreeOf(agent)];
}

export function keepCheckpoint(run: Run, agent: Agent, checkpoint: FilesCheckpoint | undefined): void {
  const last = checkpointOf(run, agent);
  if (run.checkpoints && checkpoint && last && checkpoint.number > last.number) {
    run.checkpoints[worktreeOf(agent)] = checkpoint;
  }
}

/** Gives a worker its parent's files, and returns the name of the worktree that it has them in. */
export function worktreeForWorker(run: Run, parent: Agent, id: string, isOwn?: boolean): string | undefined {
  const checkpoint = checkpointOf(run, parent);
  if (!isOwn || !run.checkpoints || !checkpoint) return parent.worktree;
  run.checkpoints[id] = { ...checkpoint, published: undefined };
  return id;
}

export function noteDiffShown(run: Run, askId: string, { diff }: Question): void {
  if (!diff) return;
  const { base, tree } = diff;
  const last = run.approval;
  const isSame = last?.isApproved && last.base === base && last.tree === tree;
  run.approval = { askId, base, tree, isApproved: false, approvers: isSame ? last.approvers : [] };
}

/** Only the first option approves, and never from a step of the run itself. */
export function noteDiffAnswered(run: Run, ask: Ask, answer: Text, { by, step }: Actor): void {
  const { approval } = run;
  if (approval?.askId !== ask.id || answer !== ask.options?.[0] || step !== undefined) return;
  run.approval = { ...approval, isApproved: true, approvers: [...new Set([...approval.approvers, by])] };
}

/** Whether a checkpoint has been recorded that differs from what an ask shows. */
export function isOutdated(run: Run, { diff, agentId }: Ask): boolean {
  const agent = diff && run.agents.get(agentId);
  const checkpoint = agent && checkpointOf(run, agent);
  return checkpoint !== undefined && (checkpoint.tree !== diff?.tree || checkpoint.base !== diff.base);
}

export function workspaceRequest(run: Run, agent: Agent): WorkspaceRequest | undefined {
  const checkpoint = checkpointOf(run, agent);
  if (!checkpoint) return undefined;
  const name = worktreeOf(agent);
  const others = [...run.agents.values()].filter((other) => other !== agent);
  const isShared = others.some(
    (other) => worktreeOf(other) === name && other.status !== 'ended' && other.status !== 'joining',
  );
  const workers = agent.withoutModel?.includes(agent.state) ? joinedWorkers(run, agent, others) : undefined;
  return { name, checkpoint, isShared, wasEdited: agent.wasEdited, approval: run.approval, workers };
}

function joinedWorkers(run: Run, agent: Agent, others: Agent[]): WorkspaceRequest['workers'] {
  const [unjoined, latest] = [new Set(agent.unjoined), new Set(agent.lastJoined)];
  return others.flatMap(({ id, parent, worktree }) => {
    const checkpoint = parent === agent.id && worktree === id && !unjoined.has(id) && run.checkpoints?.[id];
    return checkpoint ? { id, checkpoint, isLatest: latest.has(id) } : [];
  });
}
