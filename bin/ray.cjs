#!/usr/bin/env node
// Starts the bundled CLI. An orchestrator starts ray once for every question, so V8's compiled code is kept
// between runs. Node 20 has no compile cache of its own.
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const dist = path.join(__dirname, '..', 'dist');
const cache = path.join(dist, 'cache', `${process.arch}-${process.versions.v8}`);

/** @type {Map<string, {exports: object}>} */
const modules = new Map();
/** @type {Map<string, Script>} */
const uncached = new Map();

/** @param {string} id @returns {object} */
function load(id) {
  if (!id.startsWith('./')) return require(id);
  const known = modules.get(id);
  if (known) return known.exports;
  const filename = path.join(dist, id);
  const cachedData = fs.existsSync(path.join(cache, id)) ? fs.readFileSync(path.join(cache, id)) : undefined;
  const source = `(function(module,exports,require,__filename,__dirname){${fs.readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) uncached.set(id, script);
  const module = { exports: {} };
  modules.set(id, module);
  script.runInThisContext()(module, module.exports, Object.assign(load, { resolve: require.resolve }), filename, dist);
  return module.exports;
}

/** Runs at exit, so that the cache also holds the functions compiled on first call. @returns {void} */
function saveCache() {
  try {
    for (const [id, script] of uncached) {
      const draft = path.join(cache, `${id}.${process.pid}`);
      fs.mkdirSync(cache, { recursive: true });
      fs.writeFileSync(draft, script.createCachedData());
      fs.renameSync(draft, path.join(cache, id));
    }
  } catch {
    // A read-only install works without the cache.
  }
}

process.on('exit', saveCache);
load('./cli.js');
