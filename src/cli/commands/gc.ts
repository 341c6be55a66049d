import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../../base/duration.js';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { printJson, printTable, warn } from '../output.js';

interface Flags extends StoreFlags {
  olderThan?: number;
  failed?: boolean;
  unlanded?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('[runs...]', 'only these, even if failed or damaged')
    .option('--older-than <duration>', 'only runs that ended this long ago', parseAge)
    .option('--failed', 'also failed runs, which could still be resumed')
    .option('--unlanded', 'also runs whose worktrees hold work that has not landed')
    .option('--dry-run', 'list them, and remove nothing')
    .option('--json', 'print the ids as JSON')
    .addHelpText('after', '\nExample:\n  ray gc --older-than 30d')
    .action(async (runs: string[], flags: Flags) => {
      const { olderThan: olderThanMs, failed, unlanded, dryRun } = flags;
      const runIds = runs.length > 0 ? runs : undefined;
      const removed = await withRay(flags, (ray) => ray.gc({ runIds, olderThanMs, failed, unlanded, dryRun }));
      if (flags.json) printJson(removed);
      else printTable(removed.map((id) => [id]));
      warn(`${dryRun ? 'would remove' : 'removed'} ${removed.length} ${removed.length === 1 ? 'run' : 'runs'}`);
    });
}

function parseAge(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError('Give a duration such as 12h or 30d.');
  return ms;
}
