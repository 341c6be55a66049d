// Lists and copies the files that a workflow needs, for `ray pack` and for a run that keeps its own copy.
import { chmodSync, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { draftOf } from '../../base/draft.js';
import { messageOf, RayError } from '../../base/error.js';
import { isDirectory, isFile, isInside, shortPath, statOf } from '../../base/files.js';
import { renameWithRetry } from '../../base/rename.js';
import { type Reference, referencesOf, resolveReference, type Unresolved, unresolved } from '../analysis/references.js';
import { isDynamic, readState, type StateReading } from '../analysis/state-reading.js';
import { builtinAt } from '../resolve/builtin.js';
import { isSkill, isUrl, parseUrl, stemOfLocation, unescapeUrl, zipSplits } from '../resolve/specifier.js';
import type { Entry, Resolver, Scope } from '../scope/scope.js';
import { FileCollector } from './collect-files.js';

/** A workflow and the local workflows it can enter, laid out so that their specifiers work from any folder. */
export interface Bundle {
  /** Sorted. `name` is relative to `root`, with `/` between its parts. */
  files: { name: string; path: string; executable: boolean }[];
  /** The entry's folder, zip or YAML file, relative to `root`. Never empty, since its last part is the workflow's name. */
  location: string;
  root: string;
  /** References whose workflow is not among the files. A URL and a built-in workflow are not listed: they are found anywhere. */
  unresolved: Unresolved[];
}

export async function bundleWorkflow(entry: Entry, resolver: Resolver): Promise<Bundle> {
  if (isUrl(entry.scope.location)) return bundleDownload(entry.scope, resolver);
  const collector = new FileCollector(entry.scope.name);
  const left: Unresolved[] = [];
  let root = dirname(pathToCopy(entry.scope));
  const include = (path: string): void => {
    root = commonAncestor(root, dirname(path));
    collector.add(path);
  };
  const scopes = new Map([[entry.scope.location, entry.scope]]);
  for (const scope of scopes.values()) {
    include(pathToCopy(scope));
    for (const reading of scope.states().map((state) => readState(scope, state))) {
      for (const path of filesNamedBy(scope, reading)) include(path);
      for (const reference of referencesOf(reading).filter(({ specifier }) => !isUrl(specifier))) {
        const child = await resolveChild(scope, reference, resolver);
        if ('reason' in child) left.push(child);
        else if (!builtinAt(child.location)) {
          root = commonAncestor(root, highestFolder(scope.base, reference.specifier));
          scopes.set(child.location, scopes.get(child.location) ?? child);
        }
      }
    }
  }
  const own = entry.scope.kind === 'skill' ? entry.scope.path : entry.scope.location;
  return { files: nameFiles(collector, root, ''), location: nameIn(root, own), root, unresolved: left };
}

/** All or nothing; `destination` must be missing or empty. Returns the path of the entry's workflow in the copy. */
export function copyBundle(bundle: Pick<Bundle, 'files' | 'location'>, destination: string): string {
  const draft = draftOf(resolve(destination));
  try {
    for (const { name, path, executable } of bundle.files) {
      const copy = join(draft, name);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(path, copy);
      chmodSync(copy, executable ? 0o755 : 0o644);
    }
    renameWithRetry(draft, destination);
  } catch (cause) {
    if (isDirectory(draft)) rmSync(draft, { recursive: true, force: true });
    const message = `${shortPath(destination)}: the workflow cannot be copied there (${messageOf(cause)}).`;
    throw new RayError('unavailable', message, { cause });
  }
  return resolve(destination, bundle.location);
}

/**
 * A downloaded zip is copied whole, and so is each zip that it reaches by a relative path on its server.
 * They are copied unpacked: the entry's to a folder named after its workflow, and the others to where their tags point.
 */
async function bundleDownload(entry: Scope, resolver: Resolver): Promise<Bundle> {
  const own = zipOf(entry);
  const home = resolve(own.zip, '..', stemOfLocation(own.zip));
  const downloads = [{ scope: entry, folder: home }];
  const left: Unresolved[] = [];
  let top = dirname(home);
  for (const { scope, folder } of downloads) {
    const { zip, down } = zipOf(scope);
    const base = join(folder, ...down, scope.base === scope.location ? '' : basename(scope.base));
    const references = scope.states().flatMap((state) => referencesOf(readState(scope, state)));
    for (const reference of references.filter(({ specifier }) => !isUrl(specifier))) {
      const child = await resolveChild(scope, reference, resolver, false);
      if ('reason' in child) left.push(child);
      else if (!builtinAt(child.location)) {
        const place = resolve(base, reference.specifier.replaceAll('\\', '/'));
        const next = { scope: child, folder: (zipOf(child).zip !== zip && zipSplits(place).at(-1)?.zip) || folder };
        top = commonAncestor(top, highestFolder(base, reference.specifier));
        const known = downloads.some((each) => each.folder === next.folder && each.scope.location === child.location);
        if (!known) downloads.push(next);
      }
    }
  }
  const roots = new Map(downloads.map(({ scope, folder }) => [folder, zipOf(scope).root]));
  const files = [...roots].flatMap(([folder, root]) => {
    const collector = new FileCollector(entry.name);
    collector.add(root);
    return nameFiles(collector, root, `${nameIn(top, folder)}/`);
  });
  files.sort((a, b) => (a.name < b.name ? -1 : 1));
  return { files, location: nameIn(top, join(home, ...own.down)), root: own.root, unresolved: left };
}

/** A downloaded scope's zip on the server, the folder that it is unpacked in, and the way down from there. */
function zipOf({ location, path }: Scope): { zip: string; root: string; down: string[] } {
  const { zip = '', inner = '' } = zipSplits(parseUrl(location).pathname).at(-1) ?? {};
  const down = unescapeUrl(inner).split('/').filter(Boolean);
  return { zip: unescapeUrl(zip), root: resolve(path, ...down.map(() => '..')), down };
}

/** The folder or file to copy. For a scope inside a zip, that is the whole zip. */
function pathToCopy(scope: Scope): string {
  return zipSplits(scope.location).find(({ zip }) => isFile(zip))?.zip ?? scope.path;
}

/** Schemas and agent specs, which may lie outside what `pathToCopy` gives. */
function filesNamedBy(scope: Scope, { tags, settings }: StateReading): string[] {
  if (pathToCopy(scope) !== scope.path) return [];
  return [settings?.agent, ...tags.map(({ name, attributes }) => (name === 'ask' ? attributes.schema : undefined))]
    .flatMap((file) => (file && !isAbsolute(file) && !isDynamic(file) ? resolve(scope.directory(), file) : []))
    .filter((path) => statOf(path));
}

async function resolveChild(
  scope: Scope,
  reference: Reference,
  resolver: Resolver,
  offline: boolean = true,
): Promise<Scope | Unresolved> {
  if (isSkill(reference.specifier))
    return unresolved(scope, reference, 'a skill must be installed where the copy runs.');
  if (isAbsolute(reference.specifier))
    return unresolved(scope, reference, 'an absolute path would not lead to the copy.');
  return resolveReference(scope, reference, resolver, offline);
}

/** The highest folder that a specifier's `..` parts reach. The copy must keep the folder names below it. */
function highestFolder(base: string, specifier: string): string {
  const climb = /^(?:\.\.(?:\/|$))*/.exec(posix.normalize(specifier.replaceAll('\\', '/')));
  return resolve(base, climb?.[0] ?? '');
}

function commonAncestor(folder: string, other: string): string {
  let ancestor = folder;
  while (!isInside(ancestor, other) && ancestor !== dirname(ancestor)) ancestor = dirname(ancestor);
  return ancestor;
}

function nameFiles({ files }: FileCollector, root: string, prefix: string): Bundle['files'] {
  return [...files]
    .map(([path, executable]) => ({ name: prefix + nameIn(root, path), path, executable }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function nameIn(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/');
}
