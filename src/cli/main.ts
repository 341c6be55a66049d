import { Command, CommanderError } from 'commander';
import { messageOf } from '../language/error.js';
import { SUBCOMMANDS } from './commands.js';
import { say } from './output.js';

export async function main(args: string[]): Promise<void> {
  try {
    const [name = '', ...rest] = args;
    const subcommand = Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;
    const command = new Command(subcommand ? `ray ${name}` : 'ray').exitOverride();
    command.showHelpAfterError(`Run "${command.name()} --help" for the options.`);
    if (subcommand) (await subcommand.load()).define(command.description(subcommand.summary));
    await command.parseAsync(subcommand ? rest : args, { from: 'user' });
  } catch (error) {
    // Commander has already printed its help or its complaint.
    if (!(error instanceof CommanderError)) say(`ray: ${messageOf(error)}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 1;
  }
}
