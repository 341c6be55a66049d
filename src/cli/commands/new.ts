import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type NewOptions, newPackage } from '../../authoring/new-package.js';
import { TEMPLATES } from '../../authoring/templates.js';
import { print, say } from '../output.js';

export function define(command: Command): void {
  const templates = Object.entries(TEMPLATES).map(([name, summary]) => `  ${name.padEnd(14)}${summary}`);
  command
    .argument('<dir>', 'the folder to make; its name is the name of the skill')
    .addOption(
      new Option('--template <name>', 'what to start from').choices(Object.keys(TEMPLATES)).default('approval'),
    )
    .addOption(
      new Option('--from <builtin>', 'copy a workflow that comes with ray, such as builtin:implement').conflicts(
        'template',
      ),
    )
    .option('--states', 'keep the states in states/')
    .option('--force', 'write into a folder that is not empty, over files of the same name')
    .addHelpText('after', `\nTemplates:\n${templates.join('\n')}\n\nExample:\n  ray new triage --template fan-out`)
    .action((directory: string, options: NewOptions) => {
      const files = newPackage(directory, options);
      print(files.map((file) => join(directory, file)).join('\n'));
      const parts = files.includes('SKILL.md') ? 'the states, SKILL.md' : 'the states';
      say(`Edit ${parts} and the cases, then check them with "ray lint" and "ray test".`);
    });
}
