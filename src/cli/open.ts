import type { Command } from 'commander';
import { Ray } from '../runner/ray.js';
import { say } from './output.js';

export interface StoreFlags {
  stateDir?: string;
}

/** The flags of every command that reads or drives runs. */
export function withStoreFlags(command: Command): Command {
  return command.option('--state-dir <dir>', 'where runs are kept (or RAYMOND_STATE_DIR)');
}

/** Calls `use` with the engine that the flags choose, and closes it afterwards. */
export async function withRay<Result>(flags: StoreFlags, use: (ray: Ray) => Promise<Result>): Promise<Result> {
  const ray = new Ray({
    stateDir: flags.stateDir,
    via: 'cli',
    onWarning: (message: string): void => say(`ray: ${message}`),
  });
  try {
    return await use(ray);
  } finally {
    await ray.engine.close();
  }
}
