import type { Command } from 'commander';
import { defineFinding } from '../skill/find.js';
import { defineManaging } from '../skill/manage.js';
import { defineRun } from '../skill/run.js';
import { defineTap } from '../skill/tap.js';

export function define(command: Command): void {
  defineFinding(command);
  defineManaging(command);
  defineRun(command);
  defineTap(command);
  command.addHelpText('after', '\nExample:\n  ray skill install ./release-notes\n  ray skill show release-notes');
}
