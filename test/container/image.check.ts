// It builds an image and starts containers, so it is not part of `npm test`: see docs/tool-services.md.
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call, rig, skill, state } from '../steps/skills/rig.js';
import { repository } from '../support/sandbox.js';

const EXAMPLE = join(repository, 'examples', 'word-tools');
const engine = process.env.RAY_TEST_ENGINE ?? 'docker';

test(`the example runs as an image on ${engine}`, async () => {
  const image = `ray-test-${process.pid}`;
  execFileSync(engine, ['build', '--tag', image, EXAMPLE]);
  onTestFinished(() => void execFileSync(engine, ['rmi', '--force', image]));
  const files = { 'w/1_A.md': state('skills: [svc]'), ...skill('svc', `image: ${image}`) };
  const { sandbox, model } = await rig(files, call('count_words', { text: 'a b' }), 'done');
  // The engine finds its daemon and its images through the caller's own environment.
  const own = ['HOME', 'PATH', 'DOCKER_HOST', 'XDG_RUNTIME_DIR'].filter((name) => process.env[name]);
  sandbox.write({
    engine: `#!/bin/sh\nexec env ${own.map((name) => `${name}='${process.env[name]}'`).join(' ')} ${engine} "$@"`,
    '.raymond/config.toml': `[raymond.skills]\ncontainer_engine = "${sandbox.path('engine')}"`,
  });
  chmodSync(sandbox.path('engine'), 0o755);
  await sandbox.ray(['w']);
  expect(model.last.toolResults).toEqual(['{"words":2}']);
  expect(execFileSync(engine, ['ps', '--all', '--quiet', `--filter=ancestor=${image}`], { encoding: 'utf8' })).toBe('');
});
