import type { Command } from 'commander';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { printJson, warn } from '../output.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .option('--json', 'print the outcome')
    .addHelpText('after', '\nExample:\n  ray cancel vendor-approval-a1b2c3')
    .action(async (runId: string, flags: StoreFlags & { json?: boolean }) => {
      await withRay(flags, (ray) => ray.cancel(runId), runId);
      if (flags.json) printJson({ run_id: runId, status: 'cancelled' });
      else warn(`cancelled ${runId}`);
    });
}
