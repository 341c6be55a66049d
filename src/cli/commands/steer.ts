import type { Command } from 'commander';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .argument('<text>')
    .option('--agent <id>', 'default: the only agent that is in a turn, else main')
    .option('--id <id>', 'makes a repeat harmless')
    .addHelpText('after', '\nExample:\n  ray steer implement-a1b2c3 "Leave the public API as it is."')
    .action(async (runId: string, text: string, flags: StoreFlags & { agent?: string; id?: string }) => {
      await withRay(flags, (ray) => ray.steer(runId, text, { agentId: flags.agent, id: flags.id }), runId);
    });
}
