import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isFile, isInside } from '../../base/files.js';
import { PACK_FILE, zipSplits } from '../resolve/specifier.js';
import type { Scope } from '../scope/scope.js';

/** Where a manifest's `working_directory` leads. It is the same place however `ray pack` laid the workflow out. */
export function workingDirectoryOf({ kind, location }: Scope, written: string, cwd: string): string {
  if (!isAbsolute(location)) return resolve(cwd, written);
  const zip = zipSplits(location).find((split) => isFile(split.zip))?.zip;
  if (zip) return resolve(dirname(zip), written);
  const home = kind === 'directory' ? location : dirname(location);
  const directory = resolve(home, written);
  return isInside(home, directory) ? directory : resolve(packAround(home) ?? home, written);
}

/** The top folder of the unzipped pack that holds `path`. */
function packAround(path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return isFile(join(parent, PACK_FILE)) ? parent : packAround(parent);
}
