#!/usr/bin/env node
// Starts the bundled CLI. A calling program starts ray once for every question, so V8's compiled code is kept
// between runs. Node 20 has no compile cache of its own.
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

const root = path.join(__dirname, '..');
// A checkout runs from a copy of its build that outlasts a rebuild: see kept-builds.mjs.
const current = path.join(root, 'dist.builds', 'current');
const dist = path.join(
  fs.existsSync(current) ? path.join(current, '..', fs.readFileSync(current, 'utf8')) : root,
  'dist',
);
const cache = path.join(dist, 'cache', `${process.arch}-${process.versions.v8}`);

/** @type {Map<string, {exports: object}>} */
const modules = new Map();
/** @type {Map<string, Script>} */
const scripts = new Map();
let missed = false;

/** @param {string} id @returns {object} */
function load(id) {
  if (!id.startsWith('./')) return require(id);
  const known = modules.get(id);
  if (known) return known.exports;
  const filename = path.join(dist, id);
  const bytes = fs.readFileSync(filename);
  // V8 checks only the length of the source, and a process may outlive the build that it started from.
  const cached = path.join(cache, `${id}.${crc32(bytes)}`);
  const cachedData = fs.existsSync(cached) ? fs.readFileSync(cached) : undefined;
  const source = `(function(module,exports,require,__filename,__dirname){${bytes}\n})`;
  const script = new Script(source, { filename, cachedData });
  scripts.set(cached, script);
  missed ||= !cachedData || script.cachedDataRejected === true;
  const module = { exports: {} };
  modules.set(id, module);
  script.runInThisContext()(module, module.exports, Object.assign(load, { resolve: require.resolve }), filename, dist);
  return module.exports;
}

/**
 * Runs at exit, so that the cache also holds the functions compiled on first call. It is written once for each kind of command.
 * @param {number} code @returns {void}
 */
function saveCache(code) {
  const flag = /^--(resume|status|list|help|version)\b/.exec(process.argv[2] ?? '')?.[1];
  const seen = path.join(cache, `seen-${flag ?? 'start'}-${code}-${scripts.size}`);
  if (!missed && fs.existsSync(seen)) return;
  try {
    fs.mkdirSync(cache, { recursive: true });
    for (const [cached, script] of scripts) {
      const draft = `${cached}.${process.pid}`;
      fs.writeFileSync(draft, script.createCachedData());
      fs.renameSync(draft, cached);
    }
    fs.writeFileSync(seen, '');
  } catch {
    // A read-only install works without the cache.
  }
}

process.on('exit', saveCache);
load('./cli.js');
