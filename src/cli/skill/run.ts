import { Command } from 'commander';
import { RayError } from '../../base/error.js';
import { withRay } from '../open.js';
import { onTerminal } from '../output.js';
import { type RunFlags, withRunFlags } from '../run/flags.js';

/** The flags of `ray` that are about runs other than a new one. */
const LEFT_OUT: string[] = ['resume', 'askId', 'attach', 'status', 'list', 'recover', 'initConfig'];

const EXAMPLES: string = `
It exits as "ray WORKFLOW" does. Put -- before arguments that begin with a dash.

Examples:
  ray skill run git-review --input "the last commit"
  ray skill run database migrate.sh -- --dry-run`;

export function defineRun(parent: Command): void {
  const command = parent
    .command('run <name> [script] [args...]')
    .description('run a skill, or one of its scripts once it is approved')
    .addHelpText('after', EXAMPLES)
    .action(run);
  for (const option of withRunFlags(new Command()).options) {
    if (option.long === '--input') option.description = "the skill's input";
    if (option.long === '--on-ask') option.description = 'default: prompt on a terminal, else pause';
    if (!LEFT_OUT.includes(option.attributeName())) command.addOption(option);
  }
}

async function run(name: string, script: string | undefined, args: string[], given: RunFlags): Promise<void> {
  const flags: RunFlags = { ...given, onAsk: given.onAsk ?? (onTerminal() ? 'prompt' : 'pause') };
  let specifier = `skill:${name}`;
  if (script !== undefined) {
    if (flags.input !== undefined || flags.inputFile !== undefined) {
      throw new RayError('usage', 'a script takes arguments, not --input. To pass that flag to it, put -- before it.');
    }
    specifier += `/scripts/${script.replace(/^(?:\.[/\\])?scripts[/\\]/, '')}`;
    flags.input = JSON.stringify(args);
  }
  const { drive } = await import('../run/drive.js');
  await withRay(flags, (ray) => drive(ray, specifier, flags));
}
