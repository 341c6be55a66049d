import { dirname } from 'node:path';
import { readSource, shortPath, whileUnchanged } from '../../base/files.js';
import type { SettingsSource } from '../../language/yaml/settings-source.js';
import type { Manifest } from '../manifest/manifest.js';
import { parseDocument, toManifest } from '../manifest/parse.js';
import { locationOf, stemOfLocation } from '../resolve/specifier.js';
import { fileIn, type ScopePath } from './directory-scope.js';
import type { Scope } from './scope.js';
import { writeCleanCopy } from './script-file.js';
import { readStates, type VirtualFile } from './yaml-states.js';

interface Content {
  source: string;
  files: Map<string, VirtualFile>;
  states: string[];
  manifest(): Manifest;
}

/** Returns a function that opens a single-file workflow. It throws while the file cannot be parsed. */
export function yamlOpener(place: ScopePath, cacheDir: string): () => Promise<Scope> {
  const label = shortPath(place.location);
  const name = stemOfLocation(place.location);
  let last: Content | undefined;
  const content = whileUnchanged(place.disk, () => {
    const source = readSource(place.disk, label);
    if (last?.source !== source) last = parseContent(source, label, name);
    return last;
  });
  const scope = yamlScope(place, content, cacheDir);
  return async (): Promise<Scope> => {
    content();
    return scope;
  };
}

function parseContent(source: string, label: string, name: string): Content {
  const document = parseDocument(source, label);
  const { files, warnings } = readStates(document, source);
  const { states: _states, ...fields } = document.data;
  let manifest: Manifest | undefined;
  return {
    source,
    files,
    states: [...files.keys()].sort(),
    manifest(): Manifest {
      if (!manifest) {
        manifest = toManifest(document, fields, name);
        manifest.warnings = manifest.warnings.concat(warnings);
      }
      return manifest;
    },
  };
}

function yamlScope({ location, disk }: ScopePath, content: () => Content, cacheDir: string): Scope {
  const name = stemOfLocation(location);
  const label = shortPath(location);
  const folder = dirname(disk);
  const beside = (file: string): string => shortPath(locationOf(location, `../${file}`));
  const read = (file: string): string =>
    content().files.get(file)?.text() ?? readSource(fileIn(folder, file, name), beside(file));
  return {
    kind: 'yaml',
    location,
    name,
    base: location.replace(/\.ya?ml(?=\?|$)/i, ''),
    path: disk,
    states: (): string[] => content().states,
    has: (state: string): boolean => content().files.has(state),
    read,
    describe: (file: string): string => (content().files.has(file) ? `${label}/${file}` : beside(file)),
    position(file: string, line?: number): { file: string; line?: number } {
      const state = content().files.get(file);
      return state ? { file: label, line: state.lineOf(line) } : { file: beside(file), line };
    },
    directory: (): string => folder,
    scriptFile: (state: string): string => writeCleanCopy(cacheDir, state, read(state)),
    scriptSettings: (state: string): SettingsSource | undefined => content().files.get(state)?.settings,
    manifest: (): Manifest => content().manifest(),
  };
}
