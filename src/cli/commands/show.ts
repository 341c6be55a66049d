import type { Command } from 'commander';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { print, printJson } from '../output.js';
import { stepText } from '../step-text.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .argument('[step]', "a step's number or id, or a state for its latest step (default: the latest of all)")
    .option('--json', 'print it as JSON')
    .addHelpText('after', '\nExample:\n  ray show implement-a1b2c3 5_REVIEW')
    .action(async (runId: string, name: string | undefined, flags: StoreFlags & { json?: boolean }) => {
      const step = await withRay(flags, (ray) => ray.show(runId, name), runId);
      if (flags.json) printJson(step);
      else print(stepText(step, `${step.step_id}: ${step.state}, visit ${step.visit} of agent ${step.agent_id}`));
    });
}
