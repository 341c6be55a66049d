// As installed, pi spends over a second of every start on loading its modules one by one. Bundled, it is the same code.
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const dist = join(import.meta.dirname, '..', 'node_modules', '@mariozechner', 'pi-coding-agent', 'dist');

/** Vitest's global set-up. A reinstall removes the bundle, so it is never stale. */
export async function setup(): Promise<void> {
  // Inside the package, where pi looks for its own files.
  const folder = join(dist, 'bundled');
  if (existsSync(folder)) return;
  const draft = `${folder}.${process.pid}`;
  await build({
    entryPoints: [join(dist, 'cli.js')],
    outdir: draft,
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
    },
    logLevel: 'error',
  });
  renameSync(draft, folder);
}
