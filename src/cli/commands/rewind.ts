import { type Command, Option } from 'commander';
import { RayError } from '../../base/error.js';
import { hint } from '../hint.js';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { print, printJson, say } from '../output.js';

const HELP: string = `
The old run stays as it is. Files that its steps changed are put back only if it has a workspace.

Example:
  ray --resume "$(ray rewind vendor-approval-a1b2c3 2)"`;

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .argument('[point]', "a step's id or number, a state for its latest step, or an ask's id")
    .addOption(new Option('--to <point>', 'the same, as a flag'))
    .option('--json', "print the new run's id as JSON")
    .addHelpText('after', HELP)
    .action(async (runId: string, point: string | undefined, flags: StoreFlags & { to?: string; json?: boolean }) => {
      const to = point ?? flags.to;
      if (to === undefined)
        throw new RayError(
          'usage',
          `name the step, state or ask to go back to. "${hint(`history ${runId}`, flags)}" lists them.`,
        );
      const newId = await withRay(flags, (ray) => ray.rewind(runId, to), runId);
      if (flags.json) printJson({ run_id: newId, rewound_from: runId });
      else print(newId);
      say(`To go on: ${hint(`--resume ${newId}`, flags)}`);
    });
}
