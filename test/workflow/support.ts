import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeZip } from '../../src/workflow/archive/zip.js';
import { createResolver, type ResolverOptions } from '../../src/workflow/resolve/resolver.js';
import { type Files, Sandbox } from '../support/sandbox.js';

export const DONE = '<result>done</result>';

/** A project with these files, and a resolver that works from it. */
export function project(files: Files = {}, options: Partial<ResolverOptions> = {}) {
  const box = new Sandbox(files);
  const cacheDir = join(box.root, 'cache');
  const resolver = createResolver({ cacheDir, windows: false, ...options });
  return {
    box,
    cacheDir,
    resolver,
    resolve: (specifier: string, base = box.project) => resolver.resolve(specifier, base),
    async zip(name: string, members: Files) {
      const sources = Object.entries(members).map(([name, content]) => ({ name, content }));
      await writeZip(sources, box.path(name));
      return readFileSync(box.path(name));
    },
  };
}

export function sha256(bytes: Uint8Array | string) {
  return createHash('sha256').update(bytes).digest('hex');
}

/** A prompt that allows these transitions, each given as the inside of a YAML mapping. */
export function allowing(...entries: string[]) {
  return `---\nallowed_transitions:\n${entries.map((entry) => `  - { ${entry} }\n`).join('')}---\nDecide.\n`;
}
