// Binds a question to the change that it shows.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { chunksOf } from '../../base/chunks.js';
import { draftOf } from '../../base/draft.js';
import type { StepOutcome } from '../../machine/step.js';
import type { FilesCheckpoint } from '../../machine/workspace.js';
import { summarize, writePatch } from '../../workspace/diff.js';
import { refuseNestedWork } from '../../workspace/submodules.js';
import type { Worktree } from '../../workspace/worktree.js';
import type { StepContext } from '../context.js';

/** Fills in an ask's diff from the checkpoint that its step ends with, so that the two cannot differ. */
export async function withDiff(
  outcome: StepOutcome,
  worktree: Worktree,
  { base, tree }: FilesCheckpoint,
  { blobs, scratch }: StepContext,
): Promise<StepOutcome> {
  if (outcome.type !== 'finished' || outcome.move.tag !== 'ask') return outcome;
  const { question } = outcome.move;
  if (!question.diff) return outcome;
  await refuseNestedWork(worktree, tree);
  const others = question.files.filter(({ name }) => name !== question.diff?.patch);
  let patch = 'change.patch';
  while (others.some(({ name }) => name.toLowerCase() === patch)) patch = `_${patch}`;
  const draft = draftOf(join(scratch(), patch));
  try {
    const [summary] = await Promise.all([
      summarize(worktree.repository, base, tree),
      writePatch(worktree.repository, base, tree, draft),
    ]);
    const files = [...others, { name: patch, ...blobs.putBytes(chunksOf(draft)) }];
    const diff = { base, tree, patch, summary: blobs.putText(JSON.stringify(summary)) };
    return { ...outcome, move: { tag: 'ask', question: { ...question, files, diff } } };
  } finally {
    rmSync(draft, { force: true });
  }
}
