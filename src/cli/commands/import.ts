import type { Command } from 'commander';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { print } from '../output.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<file>', 'a zip from `ray export`')
    .option('--project <dir>', 'the project that the run goes on in (default: the current one)')
    .addHelpText('after', '\nExample:\n  ray --resume "$(ray import paused.zip)"')
    .action(async (file: string, flags: StoreFlags & { project?: string }) => {
      print(await withRay(flags, (ray) => ray.import(file, flags.project)));
    });
}
