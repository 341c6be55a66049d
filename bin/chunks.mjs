// esbuild plugins that keep what a plain run loads small, and in few files.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** @typedef {import('esbuild').Plugin} Plugin */

/**
 * esbuild groups files by which entries reach them, which would cut the run path into sixty chunks.
 * Making every entry import all of it keeps it in one. That saves 20 ms of CPU, of 165, before a first ask.
 * @param {string} src @param {string} core @returns {Plugin}
 */
export function oneCoreChunk(src, core) {
  return {
    name: 'one-core-chunk',
    /** @returns {void} */
    setup(build) {
      build.onResolve({ filter: /\.[jt]s$/ }, ({ kind, path, resolveDir }) => {
        const file = resolve(resolveDir, path).replace(/\.js$/, '.ts');
        const isEntry = kind === 'entry-point' || (kind === 'dynamic-import' && path.startsWith('.'));
        return isEntry && file.startsWith(src) ? { path: file, namespace: 'entry' } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => ({
        contents: `import ${JSON.stringify(core)}; export * from ${JSON.stringify(path)};`,
        resolveDir: src,
      }));
    },
  };
}

/**
 * Gives zod/mini its own copy of zod's core. Shared with the daemon's full zod, none of it could be left out.
 * That saves 12 ms of CPU, of 160, before a first ask.
 * @param {string} root @returns {Plugin}
 */
export function separateZodMini(root) {
  const copy = { namespace: 'zod-mini', sideEffects: false };
  return {
    name: 'separate-zod-mini',
    /** @returns {void} */
    setup(build) {
      build.onResolve({ filter: /^zod\/mini$/ }, () => ({ path: 'mini/index.js', ...copy }));
      build.onResolve({ filter: /./, namespace: copy.namespace }, ({ path, importer }) => ({
        path: join(dirname(importer), path),
        ...copy,
      }));
      build.onLoad({ filter: /./, namespace: copy.namespace }, ({ path }) => ({
        contents: readFileSync(join(root, 'node_modules', 'zod', path)),
      }));
    },
  };
}
