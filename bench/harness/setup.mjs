import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** Installs and builds what is missing or stale. @param {string[]} flags @returns {void} */
export function setUp(...flags) {
  execFileSync(process.execPath, [join(REPOSITORY, 'bin', 'setup.mjs'), ...flags], { stdio: ['ignore', 2, 2] });
}

/**
 * Loads one of the repository's TypeScript modules, which Node 20 cannot do by itself.
 * @param {string} source @param {string} folder where the bundle is written @returns {Promise<any>}
 */
export async function importSource(source, folder) {
  const { build } = await import('esbuild');
  const outfile = join(folder, `${source.replaceAll('/', '-')}.mjs`);
  const cleanUps = new URL('clean-ups.mjs', import.meta.url).href;
  await build({
    entryPoints: [join(REPOSITORY, source)],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(join(REPOSITORY, source)).href) },
    alias: { vitest: cleanUps },
    external: [cleanUps],
  });
  return import(pathToFileURL(outfile).href);
}
