import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { draftOf } from '../../language/draft.js';
import { RayError } from '../../language/error.js';
import { MAX_ZIP_BYTES, MAX_ZIP_ENTRIES } from '../../language/limits.js';
import { hashOf } from '../../steps/paths.js';
import { isFile, shortPath, sizeText, statOf } from '../../workflow/files.js';
import type { Unresolved } from '../../workflow/references.js';
import type { Entry, Resolver } from '../../workflow/scope.js';
import { writeZip, type ZipSource } from '../../workflow/zip.js';
import { type LayoutOptions, layOut } from './layout.js';

export interface PackOptions extends LayoutOptions {
  /** The folder for the zip. */
  output: string;
  force: boolean;
}

/** Writes `NAME-<sha256>.zip`. The same files give the same bytes, and so the same name. */
export async function pack(
  entry: Entry,
  resolver: Resolver,
  options: PackOptions,
): Promise<{ path: string; unresolved: Unresolved[] }> {
  const { name, kind, location } = entry.scope;
  if (kind === 'zip')
    throw new RayError('usage', `${shortPath(location)} is packed already. Pack its unzipped folder.`);
  if (statOf(options.output)?.isDirectory() === false)
    throw new RayError('usage', `${options.output} is a file. --output takes a folder, since the hash names the zip.`);
  const { files, unresolved } = await layOut(entry, resolver, options);
  checkLimits(name, files);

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
    return { path, unresolved };
  } finally {
    if (isFile(draft)) rmSync(draft);
  }
}

/** A zip that ray would refuse to open is not worth writing. */
function checkLimits(name: string, files: ZipSource[]): void {
  const sizes = files.map((file) =>
    'path' in file ? (statOf(file.path)?.size ?? 0) : Buffer.byteLength(file.content),
  );
  if (files.length <= MAX_ZIP_ENTRIES && sizes.reduce((sum, size) => sum + size, 0) <= MAX_ZIP_BYTES) return;
  const limits = `${MAX_ZIP_ENTRIES} files or ${sizeText(MAX_ZIP_BYTES)}`;
  throw new RayError('limit', `${name} would pass the limit of ${limits} for a zip. Move out what it does not need.`);
}
