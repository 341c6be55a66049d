import { dirname, join } from 'node:path';
import { statOf } from '../../base/files.js';
import { Library, type LibraryOptions } from '../../skills/library/library.js';
import { DEFAULT_SOURCES, type SourceSettings } from '../../skills/sources/settings.js';
import type { Places } from '../../store/places.js';
import type { Config } from '../config/schema.js';

/** The library that every front end uses. Import this file lazily: a plain run needs none of it. */
export function libraryFor(places: Places, project: string, options: Partial<LibraryOptions> = {}): Library {
  return new Library({ data: places.data, project, repository: gitRootOf(project) ?? project, ...options });
}

export function sourcesFor({ skills = {} }: Config): SourceSettings {
  return {
    gitUrl: skills.git_url ?? DEFAULT_SOURCES.gitUrl,
    clawHubUrl: skills.clawhub_url ?? DEFAULT_SOURCES.clawHubUrl,
    maxZipBytes: skills.max_zip_size ?? DEFAULT_SOURCES.maxZipBytes,
    timeoutMs: skills.timeout ? Math.ceil(skills.timeout * 1000) : DEFAULT_SOURCES.timeoutMs,
  };
}

function gitRootOf(folder: string): string | undefined {
  if (statOf(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}
