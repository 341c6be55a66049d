import { join } from 'node:path';
import type { Roots } from '../../machine/setup.js';
import { flushTree } from '../../store/files.js';
import { bundleWorkflow, copyBundle } from '../../workflow/archive/bundle.js';
import type { RunPlan } from './plan.js';

/** The folder, inside a run's, that holds its own copy of the workflow. */
export const PINNED = 'workflow';

export async function pinWorkflow(plan: RunPlan, runFolder: string): Promise<{ roots: Roots; scope: string }> {
  const bundle = await bundleWorkflow(plan.entry, plan.resolver);
  copyBundle(bundle, join(runFolder, PINNED));
  flushTree(join(runFolder, PINNED));
  return { roots: { ...plan.roots, workflow: PINNED }, scope: `./${bundle.location}` };
}
