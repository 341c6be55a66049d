import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { RayError } from '../language/error.js';
import { loadConfig } from '../runner/config.js';
import { Ray } from '../runner/ray.js';
import { findPlaces, type Places } from '../store/places.js';
import { say } from './output.js';

export interface StoreFlags {
  stateDir?: string;
  temporal?: string;
}

/** The flags of every command that reads or drives runs. */
export function withStoreFlags(command: Command): Command {
  return command
    .option('--state-dir <dir>', 'where runs are kept (or RAYMOND_STATE_DIR)')
    .option('--temporal <address>', 'use the cluster of this Temporal server (or RAYMOND_TEMPORAL)');
}

/** Calls `use` with the engine that the flags choose, and closes it afterwards. */
export async function withRay<Result>(flags: StoreFlags, use: (ray: Ray) => Promise<Result>): Promise<Result> {
  const places = findPlaces(flags.stateDir);
  const onWarning = (message: string): void => say(`ray: ${message}`);
  const address = await temporalAddress(flags, places);
  const engine = address
    ? await (await import('../cluster/open.js')).openCluster(address, places, onWarning)
    : undefined;
  const ray = new Ray({ stateDir: flags.stateDir, engine, via: 'cli', onWarning });
  try {
    return await use(ray);
  } catch (error) {
    const lost = error instanceof RayError && error.message.startsWith('no run named');
    if (!lost || engine || !existsSync(join(places.state, 'cluster'))) throw error;
    throw new RayError(error.code, `${error.message} For a run on a cluster, add --temporal ADDRESS.`);
  } finally {
    await ray.engine.close();
  }
}

/** The flag beats the variable, which beats the config. An empty one chooses this machine. */
export async function temporalAddress({ temporal }: StoreFlags, places: Places): Promise<string | undefined> {
  return temporal ?? process.env.RAYMOND_TEMPORAL ?? (await loadConfig(process.cwd(), places)).config.temporal;
}
