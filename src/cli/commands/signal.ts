import { type Command, Option } from 'commander';
import { withRay, withStoreFlags } from '../open.js';
import { drive } from '../run/drive.js';
import { detachOption, type RunFlags } from '../run/flags.js';

const HELP: string = `
It then waits for the run as --resume does, with the same exit codes.

Example:
  ray signal deploy-a1b2c3 ci --input passed --id build-1042 --detach`;

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .argument('<event>', "the name in a state's wait")
    .option('--input <text>', 'the input of the state that waits for it')
    .addOption(new Option('--input-file <file>', 'the same from a file, or - for stdin').conflicts('input'))
    .addOption(new Option('--input-env <name>', 'the same from a variable').conflicts(['input', 'inputFile']))
    .option('--id <id>', 'makes a repeat harmless')
    .addOption(detachOption())
    .option('--quiet', 'show only prints and warnings')
    .option('--json', 'print JSON for every outcome')
    .addHelpText('after', HELP)
    .action(async (runId: string, name: string, flags: RunFlags & { id?: string }) => {
      await withRay(flags, (ray) => drive(ray, undefined, { ...flags, resume: runId }, { name, id: flags.id }), runId);
    });
}
