import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox.js';

const web = join(repository, 'src/web');

/** By file, what it imports or exports again by a relative path. Files are named as an import names them. */
const imports = new Map(
  readdirSync(web, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => {
      const name = file.replaceAll('\\', '/').replace(/\.tsx?$/, '.js');
      const found = readFileSync(join(web, file), 'utf8').matchAll(
        /^(?:import (type )?[^;]*?|export (type )?[^;=(]*? from )'(\.[^']+)';/gm,
      );
      const targets = [...found].map(([, imported, exported, path]) => ({
        type: imported ?? exported ?? '',
        path: posix.join(posix.dirname(name), path),
      }));
      return [name, targets];
    }),
);

function findCircle(graph, files = [...graph.keys()], trail = [], cleared = new Set()) {
  for (const file of files) {
    if (trail.includes(file)) return [...trail.slice(trail.indexOf(file)), file];
    if (cleared.has(file)) continue;
    const targets = (graph.get(file) ?? []).map(({ path }) => path);
    const circle = findCircle(graph, targets, [...trail, file], cleared);
    if (circle) return circle;
    cleared.add(file);
  }
  return undefined;
}

test('from outside its folder, the page imports only the types of the API and four files that need no Node', () => {
  const targets = [...imports.values()].flat().map(({ type, path }) => type + path);
  const outside = targets.filter((target) => target.includes('../'));
  expect(outside).toContain('type ../server/api/asks.js');
  const code = new Set(outside.filter((target) => !target.startsWith('type ../server/api/')));
  expect([...code].sort()).toEqual([
    '../base/clip.js',
    '../base/error.js',
    '../base/inputs-schema.js',
    '../base/patch.js',
  ]);
});

test("the page's files import each other in no circle", () => {
  expect(findCircle(imports)).toBeUndefined();
  const circular = new Map(imports).set('shell.js', [{ path: 'main.js' }]);
  expect(findCircle(circular, ['main.js'])).toEqual(['main.js', 'shell.js', 'main.js']);
});
