import { basename, dirname, join, resolve } from 'node:path';
import { RayError } from '../../base/error.js';
import { isDirectory, isFile, shortPath, statOf, whileUnchanged } from '../../base/files.js';
import type { Archives } from '../archive/archives.js';
import { topFolder } from '../archive/top-folder.js';
import { directoryOpener, type ScopePath, STATES_FOLDER, statesFolderTest } from '../scope/directory-scope.js';
import type { Entry, Resolver, Scope } from '../scope/scope.js';
import { findEntry, findState } from '../scope/targets.js';
import { builtinPath } from './builtin.js';
import { looksLikeState, missingWorkflow } from './missing.js';
import {
  isBuiltin,
  isSkill,
  isUrl,
  isYamlName,
  locationOf,
  PACK_FILE,
  parseUrl,
  unescapeUrl,
  zipSplits,
} from './specifier.js';

export interface ResolverOptions {
  /** For unpacked zips and clean copies of scripts. */
  cacheDir: string;
  windows?: boolean;
  /** A URL resolves only if it was downloaded before. */
  offline?: boolean;
  skills?: { resolve(specifier: string): Promise<Entry> };
}

interface Located {
  scope: Scope;
  target?: string;
}

export function createResolver(options: ResolverOptions): Resolver {
  const { windows = process.platform === 'win32', offline = false } = options;
  const finder = new ScopeFinder(options);
  return {
    async resolve(specifier: string, base: string, call?: { offline?: boolean }): Promise<Entry> {
      if (isSkill(specifier)) return finder.skill(specifier);
      const { scope, target } = await finder.locate(specifier, base, call?.offline || offline);
      return { scope, state: target === undefined ? findEntry(scope, windows) : findState(scope, target, windows) };
    },
    async locate(specifier: string, base: string): Promise<Located> {
      if (!isSkill(specifier)) return finder.locate(specifier, base, offline);
      const { scope, state } = await finder.skill(specifier);
      return { scope, target: state };
    },
    async open(location: string): Promise<Scope> {
      if (isSkill(location)) return (await finder.skill(location)).scope;
      const scope = await finder.scopeAt(
        await finder.unpackedPath(isBuiltin(location) ? builtinPath(location) : location, offline),
      );
      if (scope) return scope;
      throw new RayError('not_found', `the workflow at ${location} is gone. Put it back, then try again.`);
    },
  };
}

class ScopeFinder {
  /** By location. A zip that changed is unpacked elsewhere, and its opener is replaced. */
  private readonly openers: Map<string, { disk: string; open: () => Promise<Scope> }> = new Map();
  /** By unpacked folder. A scope is opened before each step, which must not list the zip again. */
  private readonly topFolders: Map<string, () => string> = new Map();
  private archives?: Archives;

  constructor(private readonly options: ResolverOptions) {}

  skill(specifier: string): Promise<Entry> {
    if (this.options.skills) return this.options.skills.resolve(specifier);
    throw new RayError('not_found', `${specifier}: no skill library is in use here. Give the workflow's path.`);
  }

  async locate(written: string, base: string, offline: boolean): Promise<Located> {
    const specifier = written.replaceAll('\\', '/');
    if (!specifier) throw new RayError('usage', 'no workflow was named. Give a folder, a .zip or a .yaml file.');
    const locations = (await this.meansBuiltin(specifier, base))
      ? [builtinPath(specifier)]
      : basesOf(base).map((each) => locationOf(each, specifier));
    let misspelt: Located | undefined;
    for (const location of locations) {
      const scope = await this.scopeAt(await this.unpackedPath(location, offline));
      if (scope) return { scope };
      const parent = await this.scopeAt(await this.unpackedPath(locationOf(location, '..'), offline));
      if (!parent) continue;
      const target = basename(specifier);
      const match = looksLikeState(parent, specifier);
      if (match === 'yes') return { scope: parent, target };
      if (match === 'misspelt') misspelt ??= { scope: parent, target };
    }
    if (misspelt) return misspelt;
    throw missingWorkflow(written, locations[0] ?? written);
  }

  /** Unpacks each zip on the way to a location. */
  async unpackedPath(location: string, offline: boolean): Promise<ScopePath> {
    if (!isUrl(location)) return { location, disk: await this.throughZips(location) };
    const url = parseUrl(location);
    const { zip = url.pathname, inner = '' } = zipSplits(url.pathname)[0] ?? {};
    url.pathname = zip;
    const folder = await (await this.loadArchives()).remote(url, offline);
    return { location, disk: await this.inZip(folder, join('/', unescapeUrl(inner))) };
  }

  async scopeAt(place: ScopePath): Promise<Scope | undefined> {
    const { location, disk } = place;
    const stats = statOf(disk);
    if (!stats || !(stats.isDirectory() || (stats.isFile() && isYamlName(disk)))) return undefined;
    let opener = this.openers.get(location);
    if (opener?.disk !== disk) {
      if (stats.isDirectory() && basename(disk) === STATES_FOLDER && statesFolderTest(dirname(disk))()) {
        return this.scopeAt({ location: locationOf(location, '..'), disk: dirname(disk) });
      }
      if (stats.isDirectory() && isFile(join(disk, PACK_FILE))) {
        const inner = (await import('../archive/pack-file.js')).packedWorkflow(disk, location);
        return this.scopeAt({ location: locationOf(location, inner), disk: join(disk, inner) });
      }
      const create = stats.isDirectory() ? directoryOpener : (await import('../scope/yaml-scope.js')).yamlOpener;
      opener = { disk, open: create(place, this.options.cacheDir) };
      this.openers.set(location, opener);
    }
    return opener.open();
  }

  /** A folder or file that is really named `builtin:…` comes first. */
  private async meansBuiltin(specifier: string, base: string): Promise<boolean> {
    if (!isBuiltin(specifier)) return false;
    const [first = ''] = specifier.split('/');
    for (const each of isUrl(base) ? [] : basesOf(base)) {
      if (statOf(await this.throughZips(resolve(each, first)))) return false;
    }
    return true;
  }

  private async throughZips(path: string): Promise<string> {
    const split = zipSplits(path).find(({ zip }) => isFile(zip));
    if (!split) return path;
    const folder = await (await this.loadArchives()).local(split.zip, shortPath(split.zip));
    return this.inZip(folder, split.inner);
  }

  /** A path may name the zip's top folder or leave it out. */
  private inZip(folder: string, inner: string): Promise<string> {
    const findTop = this.topFolders.get(folder) ?? whileUnchanged(folder, () => topFolder(folder));
    this.topFolders.set(folder, findTop);
    const top = findTop();
    const named = inner.split(/[\\/]/).find(Boolean) === top;
    return this.throughZips(resolve(folder, named ? '' : top, `./${inner}`));
  }

  private async loadArchives(): Promise<Archives> {
    const { Archives } = await import('../archive/archives.js');
    this.archives ??= new Archives(this.options.cacheDir);
    return this.archives;
  }
}

/** A zip's tags look inside the zip first, and then from its path without the extension, where its siblings are. */
function basesOf(base: string): string[] {
  const path = isUrl(base) ? parseUrl(base).pathname : base;
  const split = zipSplits(path).findLast(({ zip }) => isUrl(base) || !isDirectory(zip));
  if (!split || (split.inner !== '' && split.inner !== STATES_FOLDER)) return [base];
  const bare = split.zip.slice(0, -'.zip'.length);
  return [base, isUrl(base) ? new URL(bare, base).href : bare];
}
