// What a run knows of its files: each worktree's last checkpoint, and which change may land.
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

export function firstCheckpoints({ base, tree }: WorkspaceSetup): Record<string, FilesCheckpoint> {
  return { [MAIN_WORKTREE]: { number: 0, commit: base, tree, head: base, base } };
}

/** An ask that shows a diff ends any earlier approval. Those who approved the same change are still named. */
export function approvalOnAsking(last: Approval | undefined, askId: string, { base, tree }: ShownDiff): Approval {
  const isSame = last?.isApproved && last.base === base && last.tree === tree;
  return { askId, base, tree, isApproved: false, approvers: isSame ? last.approvers : [] };
}
