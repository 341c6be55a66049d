import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { SUBCOMMANDS } from '../../src/cli/commands.js';
import { define } from '../../src/cli/run/command.js';
import { rayBin } from '../support/sandbox.js';

// An import from here would find the older copy that the test packages bring.
const { Command } = createRequire(rayBin)('commander');

function expectExamples(command, words: string): void {
  let help = '';
  const writeOut = (text: string) => {
    help += text;
  };
  command.configureOutput({ writeOut }).outputHelp();
  const [, examples = ''] = help.split(/^Examples?\b.*:$/m);
  // A script calls ray by this variable.
  expect(examples.replaceAll('"$RAYMOND_BIN"', 'ray'), `${words} --help`).toMatch(new RegExp(`\\b${words}\\b`));
  for (const verb of command.commands) expectExamples(verb, `${words} ${verb.name()}`);
}

test('ray --help has an example', () => {
  const command = new Command('ray');
  define(command, SUBCOMMANDS);
  expectExamples(command, 'ray');
});

test.each(Object.keys(SUBCOMMANDS))('ray %s and each of its verbs have an example of themselves', async (name) => {
  const command = new Command(name);
  (await SUBCOMMANDS[name].load()).define(command);
  expectExamples(command, `ray ${name}`);
});
