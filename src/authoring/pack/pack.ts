import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { draftOf } from '../../base/draft.js';
import { RayError } from '../../base/error.js';
import { isFile, shortPath, sizeText, statOf } from '../../base/files.js';
import { MAX_ZIP_BYTES, MAX_ZIP_ENTRIES } from '../../base/limits.js';
import { hashOf } from '../../steps/paths.js';
import type { Unresolved } from '../../workflow/analysis/references.js';
import { writeZip, type ZipSource } from '../../workflow/archive/zip.js';
import type { Entry, Resolver } from '../../workflow/scope/scope.js';
import { type LayoutOptions, layOut } from './layout.js';

export interface PackOptions extends LayoutOptions {
  /** The folder for the zip. */
  output: string;
  force: boolean;
}

const LIMITS: string = `${MAX_ZIP_ENTRIES} files or ${sizeText(MAX_ZIP_BYTES)}`;

/** Writes `NAME-<sha256>.zip`. The same files give the same bytes, and so the same name. */
export async function pack(
  entry: Entry,
  resolver: Resolver,
  options: PackOptions,
): Promise<{ path: string; unresolved: Unresolved[]; warning?: string }> {
  const { name, kind, location } = entry.scope;
  if (kind === 'zip')
    throw new RayError('usage', `${shortPath(location)} is packed already. Pack its unzipped folder.`);
  if (statOf(options.output)?.isDirectory() === false)
    throw new RayError('usage', `${options.output} is a file. --output takes a folder, since the hash names the zip.`);
  const { files: needed, extras, unresolved } = await layOut(entry, resolver, options);
  if (!fits(needed))
    throw new RayError('limit', `${name} would pass the limit of ${LIMITS} for a zip. Move out what it does not need.`);
  const hasRoom = fits([...needed, ...extras]);
  const files = hasRoom ? [...needed, ...extras] : needed;
  const lack = 'so its scripts/ and tool.mjs cannot reach its other files. Move what they need into scripts/.';
  const warning = hasRoom ? undefined : `a second copy of ${name} would pass the limit of ${LIMITS}, ${lack}`;

  const draft = draftOf(resolve(options.output, `.${name}`));
  try {
    await writeZip(
      files.map((file) => ({ ...file, name: `${name}/${file.name}` })),
      draft,
    );
    const hash = hashOf(readFileSync(draft));
    const path = join(options.output, `${name}-${hash}.zip`);
    if (options.force || !statOf(path)) renameSync(draft, path);
    else if (!isFile(path) || hashOf(readFileSync(path)) !== hash)
      throw new RayError('conflict', `${path} exists, and holds something else. Replace it with --force.`);
    return { path, unresolved, warning };
  } finally {
    if (isFile(draft)) rmSync(draft);
  }
}

/** A zip that ray would refuse to open is not worth writing. */
function fits(files: ZipSource[]): boolean {
  const sizes = files.map((file) =>
    'path' in file ? (statOf(file.path)?.size ?? 0) : Buffer.byteLength(file.content),
  );
  return files.length <= MAX_ZIP_ENTRIES && sizes.reduce((sum, size) => sum + size, 0) <= MAX_ZIP_BYTES;
}
