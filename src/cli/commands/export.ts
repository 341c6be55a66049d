import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { RayError } from '../../base/error.js';
import { hint } from '../hint.js';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { print, warn } from '../output.js';

export function define(command: Command): void {
  withStoreFlags(command)
    .argument('<run>')
    .option('-o, --output <file>', 'default: RUN.zip')
    .option('--force', 'replace the file')
    .addHelpText('after', '\nExample:\n  ray export vendor-approval-a1b2c3 --output paused.zip')
    .action(async (runId: string, flags: StoreFlags & { output?: string; force?: boolean }) => {
      const file = resolve(flags.output ?? `${runId}.zip`);
      if (existsSync(file) && !flags.force)
        throw new RayError('conflict', `${file} already exists. Add --force to replace it.`);
      const { status } = await withRay(flags, (ray) => ray.export(runId, file).then(() => ray.inspect(runId)), runId);
      print(file);
      if (status === 'completed' || status === 'cancelled') return;
      warn(`this copy can still go on too. Once the other is imported, end it with: ${hint(`cancel ${runId}`, flags)}`);
    });
}
