import type { Command } from 'commander';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { say } from '../output.js';
import { resumeCommand } from '../run/finish.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .addHelpText('after', '\nExample:\n  ray pause implement-a1b2c3')
    .action(async (runId: string, flags: StoreFlags) => {
      await withRay(flags, (ray) => ray.pause(runId), runId);
      say(`Its running steps will finish, and no more start. To go on: ${resumeCommand(runId, flags)}`);
    });
}
