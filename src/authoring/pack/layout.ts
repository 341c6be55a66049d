import { basename, isAbsolute, posix } from 'node:path';
import { isInside } from '../../base/files.js';
import { relativeTo } from '../../steps/paths.js';
import type { Unresolved } from '../../workflow/analysis/references.js';
import { bundleWorkflow } from '../../workflow/archive/bundle.js';
import { packFileFor } from '../../workflow/archive/pack-file.js';
import type { ZipSource } from '../../workflow/archive/zip.js';
import { PACK_FILE } from '../../workflow/resolve/specifier.js';
import type { Entry, Resolver } from '../../workflow/scope/scope.js';
import { entryScripts } from './entry-scripts.js';
import { runtimeFiles } from './runtime.js';

export interface LayoutOptions {
  standalone: boolean;
  /** Where runs are kept. It is left out of the pack if it lies inside the workflow's folder. */
  stateDir: string;
}

export interface Layout {
  files: ZipSource[];
  /** Further copies at the top, for a skill's code. The workflow itself runs without them. */
  extras: ZipSource[];
  unresolved: Unresolved[];
}

const WORKFLOWS = 'workflows';
/** What agents, the daemon and the library look for in a skill's own folder. */
const FOR_A_SKILL = /^(?:SKILL\.md|AGENT\.md|workflow\.yaml|tool\.mjs|(?:scripts|references|assets)\/.*)$/s;
const SKILL_CODE = /^(?:tool\.mjs$|scripts\/)/;
/** The pack's own names, and what only the workflow needs. */
const NOT_AT_THE_TOP = /^(?:run\.sh|run\.bat|ray-pack\.json|workflows|runtime|states|tests)(?:\/|$)/i;

/**
 * The files of a pack. A package that needs nothing else is packed as it is. Any other goes into `workflows/` with what
 * it calls, so that its relative paths still work. `run.sh` and `ray-pack.json` in the top folder then point to it.
 */
export async function layOut(
  entry: Entry,
  resolver: Resolver,
  { standalone, stateDir }: LayoutOptions,
): Promise<Layout> {
  const { path: home, name, kind } = entry.scope;
  let leavesPackage = false;
  const watching: Resolver = {
    ...resolver,
    resolve(specifier: string, base: string, options?: { offline?: boolean }): Promise<Entry> {
      // `../NAME/child` stays in the package, but works only where the package has that name and a folder around it.
      const way = posix.join(isAbsolute(base) ? relativeTo(home, base) : '.', specifier.replaceAll('\\', '/'));
      leavesPackage ||= way.split('/')[0] === '..';
      return resolver.resolve(specifier, base, options);
    },
  };
  const { location, unresolved, files: found } = await bundleWorkflow(entry, watching);
  const isEarlierPack = (path: string): boolean => basename(path).replace(/-[0-9a-f]{64}\.zip$/, '/') === `${name}/`;
  const isRunState = (path: string): boolean => isInside(stateDir, path) && !isInside(stateDir, home);
  const files = found
    .filter(({ path }) => !isEarlierPack(path) && !isRunState(path))
    .map((file) => ({ ...file, executable: file.executable || basename(file.name) === 'run.sh' }));
  const own = files
    .filter((file) => file.name.startsWith(`${location}/`))
    .map((file) => ({ ...file, name: file.name.slice(location.length + 1) }));
  const has = (file: string): boolean => own.some((each) => each.name === file);

  if (kind !== 'yaml' && !standalone && !leavesPackage && own.length === files.length) {
    const lacking = entryScripts({ standalone, has: (): boolean => false }).filter((script) => !has(script.name));
    return { unresolved, extras: [], files: [...own, ...lacking] };
  }
  const inner = `${WORKFLOWS}/${location}`;
  return {
    unresolved,
    extras: extrasAtTheTop(own),
    files: [
      { name: PACK_FILE, content: packFileFor(inner) },
      ...own.filter((file) => FOR_A_SKILL.test(file.name)),
      ...entryScripts({ standalone, has, inner }),
      ...files.map((file) => ({ ...file, name: `${WORKFLOWS}/${file.name}` })),
      ...(standalone ? runtimeFiles() : []),
    ],
  };
}

/** A skill's code runs from the top folder, and may import or read any file of its package. */
function extrasAtTheTop(own: ZipSource[]): ZipSource[] {
  if (!own.some(({ name }) => SKILL_CODE.test(name))) return [];
  return own.filter(({ name }) => !NOT_AT_THE_TOP.test(name) && !FOR_A_SKILL.test(name));
}
