// The arrows of docs/architecture.md: each folder of src/ and the folders it may import. All may import base/.
const below = ['language', 'machine', 'workflow', 'process', 'agents', 'skills'];
const engine = [...below, 'store', 'steps', 'runner'];
const mayImport = {
  base: [],
  language: [],
  process: [],
  machine: ['language'],
  workflow: ['language'],
  store: ['machine', 'language'],
  agents: ['process'],
  skills: ['workflow', 'language', 'process'],
  steps: below,
  runner: engine,
  authoring: engine,
  cluster: engine,
  mcp: engine,
  server: [...engine, 'mcp'],
  cli: [...engine, 'authoring', 'cluster', 'mcp', 'server'],
};

module.exports = {
  forbidden: [
    ...Object.entries(mayImport).map(([layer, allowed]) => ({
      name: `${layer}-layer`,
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: '^src/', pathNot: `^src/(${[layer, 'base', ...allowed].join('|')})/` },
    })),
    {
      name: 'web-layer',
      severity: 'error',
      from: { path: '^src/web/' },
      to: { path: '^src/', pathNot: '^src/(web|server/api)/' },
    },
    {
      name: 'no-io-in-pure-layers',
      severity: 'error',
      from: { path: '^src/(language|machine)/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'no-io-through-base',
      severity: 'error',
      from: { path: '^src/(language|machine)/' },
      to: { path: '^src/base/(fetch|rename)\\.ts$' },
    },
  ],
  // The parser reads no JSX, so test/web/imports.test.ts checks the arrows of .tsx files.
  options: {
    parser: 'swc',
    extraExtensionsToScan: ['.tsx'],
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '/assets/' },
  },
};
