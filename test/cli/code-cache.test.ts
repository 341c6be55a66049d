import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rayBin, Sandbox } from '../support/sandbox.js';

test('code cached from one build is never run for another of the same length', async () => {
  const box = new Sandbox({ 'bin/ray.cjs': readFileSync(rayBin) });
  for (const word of ['old', 'new']) {
    box.write({ 'dist/cli.js': `console.log("${word}")` });
    expect((await box.start(process.execPath, ['bin/ray.cjs']).exit).stdout).toBe(`${word}\n`);
    expect(readdirSync(box.path('dist/cache'))).toHaveLength(1);
  }
});
