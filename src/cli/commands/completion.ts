import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command, Option } from 'commander';
import { type Sources, type Suggestions, suggest } from '../../authoring/completion.js';
import { RayError } from '../../base/error.js';
import { stemOf } from '../../language/states/state-names.js';
import { findProject } from '../../runner/config/config.js';
import { findPlaces } from '../../store/places.js';
import { withRay } from '../open.js';
import { print } from '../output.js';
import { define as defineRun } from '../run/command.js';
import type { Subcommands } from '../subcommand.js';

const SHELLS: string[] = ['bash', 'zsh', 'fish'];
const EXAMPLES: string = `
Examples:
  eval "$(ray completion bash)"    # in ~/.bashrc
  eval "$(ray completion zsh)"     # in ~/.zshrc, after compinit
  ray completion fish | source     # in ~/.config/fish/config.fish`;

const SOURCES: Sources = {
  runs: (stateDir?: string): Promise<string[]> => withRay({ stateDir }, (ray) => ray.engine.ids()),
  async asks(runId?: string, stateDir?: string): Promise<string[]> {
    return (await withRay({ stateDir }, (ray) => ray.asks(runId))).map((ask) => ask.ask_id);
  },
  agents(runId: string, stateDir?: string): Promise<string[]> {
    return withRay({ stateDir }, async (ray) => [...(await ray.engine.state(runId)).agents.keys()]);
  },
  states(runId: string, stateDir?: string): Promise<string[]> {
    return withRay({ stateDir }, async (ray) => {
      const states = new Set<string>();
      for await (const entry of ray.engine.journal(runId).read())
        if (entry.type === 'step_started') states.add(stemOf(entry.state));
      return [...states];
    });
  },
  async inputs(workflow: string): Promise<Suggestions['words']> {
    const { resolverFor } = await import('../../runner/skills/resolver.js');
    const resolver = resolverFor(findPlaces(), findProject(process.cwd()));
    const { scope } = await resolver.resolve(workflow, process.cwd(), { offline: true });
    return Object.entries(scope.manifest().inputs ?? {}).map(([name, { description = '' }]) => [
      `${name}=`,
      String(description),
    ]);
  },
};

export function define(command: Command, all: Subcommands): void {
  command
    .usage(SHELLS.join('|'))
    .addArgument(new Argument('[shell]').choices(SHELLS))
    // What the scripts call at each Tab, with the words so far after "--".
    .addOption(new Option('--suggest').hideHelp())
    .on('option:suggest', () => {
      for (const argument of command.registeredArguments) argument.argParser((word) => word);
      command.allowExcessArguments();
    })
    .addHelpText('after', EXAMPLES)
    .action(async (shell: string | undefined, flags: { suggest?: boolean }) => {
      if (flags.suggest) return printSuggestions(command.args, all);
      if (!shell) throw new RayError('usage', `name a shell: ray completion ${SHELLS.join('|')}.`);
      print(readFileSync(join(import.meta.dirname, 'assets', 'completion', `ray.${shell}`), 'utf8'));
    });
}

/** A line a word, with its description after a tab, and `:paths` if paths fit too. */
async function printSuggestions(typed: string[], all: Subcommands): Promise<void> {
  const before = typed.slice(0, -1);
  const { words, paths } = await suggest(await commandsFor(before, all), before, typed.at(-1) ?? '', SOURCES);
  const lines = words.map(([word, description]) => (description ? `${word}\t${description.split('\n')[0]}` : word));
  if (paths) lines.push(':paths');
  if (lines.length > 0) print(lines.join('\n'));
}

/** A subcommand counts only as the first word, and only the one that was typed is loaded. */
async function commandsFor([first]: string[], all: Subcommands): Promise<Command> {
  const root = new Command('ray').helpCommand(false);
  defineRun(root, all);
  for (const [name, { summary, load }] of Object.entries(all)) {
    if (first === undefined) root.command(name).description(summary);
    else if (first === name) {
      const subcommand = new Command(name);
      (await load()).define(subcommand, all);
      root.addCommand(subcommand);
    }
  }
  return root;
}
