import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { print, say } from '../output.js';

interface Flags extends StoreFlags {
  agent?: string;
  message?: string;
}

const AGENT: [string, string] = ['--agent <id>', 'the worktree of this worker'];
const OUTCOMES: Record<string, string> = {
  now: 'Landed.',
  before: 'It had already landed.',
  nothing: 'There is no change left to land.',
};

export function define(command: Command): void {
  command.addHelpText('after', '\nExample:\n  ray workspace diff implement-a1b2c3');
  withStoreFlags(command.command('path').description("Print the path of a run's worktree"))
    .argument('<run>')
    .option(...AGENT)
    .addHelpText('after', '\nExample:\n  ray workspace path implement-a1b2c3')
    .action(async (runId: string, flags: Flags) => {
      print(await withRay(flags, (ray) => ray.workspacePath(runId, flags.agent), runId));
    });
  withStoreFlags(command.command('diff').description("Print a run's change as a patch"))
    .argument('<run>')
    .argument('[step]', 'only what this step changed: its id or number, or a state for its latest step')
    .option(...AGENT)
    .addHelpText('after', '\nExample:\n  ray workspace diff implement-a1b2c3 | less')
    .action(printDiff);
  withStoreFlags(command.command('land').description("Commit a run's change onto the branch that it started from"))
    .argument('<run>')
    .option('-m, --message <text>', 'the commit message')
    .addHelpText('after', '\nExample:\n  ray workspace land implement-a1b2c3 -m "Add a flag"')
    .action(async (runId: string, flags: Flags) => {
      const { how, commit } = await withRay(flags, (ray) => ray.land(runId, flags.message), runId);
      print(commit);
      say(OUTCOMES[how] ?? '');
    });
}

async function printDiff(runId: string, step: string | undefined, flags: Flags): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'ray-diff-'));
  try {
    const file = join(folder, 'change.patch');
    await withRay(flags, (ray) => ray.writeDiff(runId, file, { step, agentId: flags.agent }), runId);
    await pipeline(createReadStream(file), process.stdout, { end: false });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
