import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/sandbox.js';

test('from outside its folder, the page imports only the types of the API', () => {
  const web = join(repository, 'src/web');
  const files = readdirSync(web, { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
  const outside = files.flatMap((file) =>
    [...readFileSync(join(web, file), 'utf8').matchAll(/^import (type )?[^;]*?'(\.[^']+)';/gm)]
      .map(([, type = '', path]) => type + relative(web, join(web, dirname(file), path)).replaceAll('\\', '/'))
      .filter((target) => target.includes('../')),
  );
  expect(outside).toContain('type ../server/api/asks.js');
  expect(outside.filter((target) => !target.startsWith('type ../server/api/'))).toEqual([]);
});
