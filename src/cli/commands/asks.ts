import type { Command } from 'commander';
import { askText } from '../ask-text.js';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { printJson, printTable } from '../output.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('[run]', "only this run's")
    .option('--json', 'print each ask in full')
    .addHelpText('after', '\nExample:\n  ray asks --json | jq -r ".[].prompt"')
    .action(async (runId: string | undefined, flags: StoreFlags & { json?: boolean }) => {
      const asks = await withRay(flags, (ray) => ray.asks(runId), runId);
      if (flags.json) printJson(asks);
      else printTable(asks.map((ask) => [ask.run_id, ask.ask_id, ask.created_at, askText(ask, 100)]));
    });
}
