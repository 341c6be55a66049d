import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, Sandbox } from '../support/sandbox.js';

const examples = readdirSync(join(repository, 'examples'))
  .map((name) => `examples/${name}`)
  .filter((folder) => existsSync(join(repository, folder, 'run.sh')));
const folders = ['.', 'src/authoring/assets/templates/shared', ...examples];

test.each(folders)('%s/run.sh puts INPUT in no argument list', async (folder) => {
  const recorder = '#!/bin/sh\necho "$*" >> arguments\necho "$INPUT" > input\n';
  const box = new Sandbox({ 'bin/node': recorder, 'bin/ray': recorder });
  for (const name of ['node', 'ray']) chmodSync(box.path(`bin/${name}`), 0o755);
  const env = { PATH: `${box.path('bin')}:${box.env.PATH}`, RUN_ID: 'r', INPUT: 'hunter2' };
  for (const verb of ['run', 'resume'])
    await box.start('bash', [join(repository, folder, 'run.sh'), verb], { env }).exit;
  expect(box.read('arguments')).not.toContain('hunter2');
  expect(box.read('arguments').match(/--input-env INPUT/g)).toHaveLength(2);
  expect(box.read('input')).toBe('hunter2\n');
});
