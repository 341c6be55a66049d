import { join } from 'node:path';
import { flushTree } from '../../store/files.js';
import { bundleWorkflow, copyBundle } from '../../workflow/archive/bundle.js';
import type { PinnedWorkflow, RunPlan } from './plan.js';

/** The folder, inside a run's, that holds its own copy of the workflow. */
export const PINNED = 'workflow';

export async function pinWorkflow(plan: RunPlan, runFolder: string): Promise<PinnedWorkflow> {
  const bundle = await bundleWorkflow(plan.entry, plan.resolver);
  copyBundle(bundle, join(runFolder, PINNED));
  flushTree(join(runFolder, PINNED));
  return { roots: { ...plan.roots, workflow: PINNED }, scope: `./${bundle.location}` };
}
