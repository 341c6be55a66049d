import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TESTED_VERSIONS } from '../../src/agents/versions.js';
import { useAgentClis } from '../support/agent-clis.js';
import { startModelServer } from '../support/model-server.js';
import { rayBin, Sandbox } from '../support/sandbox.js';

test('it finds the real Claude Code at its tested version', async () => {
  const box = new Sandbox();
  useAgentClis(box, await startModelServer(() => ''));
  for (const slow of ['pi', 'codex']) rmSync(`${box.root}/agent-clis/${slow}`);
  const { code, json } = await box.ray(['doctor', '--json']);
  expect({ code, ...json }).toMatchObject({ code: 0, errors: [], warnings: [] });
  const { version } = TESTED_VERSIONS.claude;
  expect(json.agents[0]).toMatchObject({ name: 'claude', version, tested: version });
});

test('it warns of a default backend that is missing, or of another version', async () => {
  const box = new Sandbox({ 'bin/claude': '#!/bin/sh\necho 0.0.1' });
  const env = { PATH: box.path('bin') };
  expect((await box.ray(['doctor'], { env })).stdout).toContain('claude, the default backend, does not run');
  chmodSync(box.path('bin/claude'), 0o755);
  expect((await box.ray(['doctor'], { env })).stdout).toContain('claude is 0.0.1, and ray is tested with');
});

test('it says where each value came from, and prints no secret', async () => {
  const box = new Sandbox({
    'own/config.toml': '[raymond]\nbudget = 1\nmodel = "opus"',
    '.raymond/config.toml': `[raymond]
budget = 2
temporal = "me:hunter2@localhost:7233"
backend = { name = "command", options = { command = ["llm", "--key", "hunter2"] } }
[raymond.skills]
git_url = "https://me:hunter2@localhost/git?token=hunter2"`,
  });
  const env = { RAYMOND_HOME: 'own', ANTHROPIC_API_KEY: 'hunter2' };
  const [text, { json, stdout }] = await Promise.all([
    box.ray(['doctor'], { env }),
    box.ray(['doctor', '--json'], { env }),
  ]);
  expect(text.stdout + text.stderr + stdout).not.toContain('hunter2');
  expect(json.config).toEqual(
    expect.arrayContaining([
      { key: 'budget', value: 2, source: box.path('.raymond/config.toml') },
      { key: 'model', value: 'opus', source: box.path('own/config.toml') },
      { key: 'max_parallel', value: 8, source: 'default' },
      expect.objectContaining({ key: 'skills.git_url', value: 'https://(hidden)@localhost/git?(hidden)' }),
    ]),
  );
});

test('it reports a broken config, a damaged run and an interrupted one together', async () => {
  const box = new Sandbox({ 'ok/1_A.sh': 'echo hi', 'dies/1_A.sh': 'kill -9 $PPID', file: '' });
  box.env.RAYMOND_STATE_DIR = box.path('store');
  await Promise.all(
    [
      ['ok', 'good'],
      ['ok', 'bad'],
      ['dies', 'cut'],
    ].map(([w, id]) => box.ray([w, '--workflow-id', id])),
  );
  const journal = box.path('store/runs/bad/journal.jsonl');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('step_started', 'step_starved'));
  box.write({ '.raymond/config.toml': '[raymond]\nbudget = "lots"' });
  const { code, json } = await box.ray(['doctor', '--json']);
  expect(code).toBe(1);
  expect(json.store.runs).toEqual({ completed: 1, damaged: 1, interrupted: 1 });
  expect(json.errors).toEqual([expect.stringContaining('budget'), expect.stringContaining('journal.jsonl')]);
  expect(json.warnings).toEqual([expect.stringContaining('ray --resume cut')]);
  expect((await box.ray(['doctor', '--state-dir', 'file/x'])).stdout).toContain('runs cannot be kept there');
});

test('a run that only waits for an event, or is paused, is not interrupted', async () => {
  const box = new Sandbox({
    'waits/1_A.sh': `echo '<ask>Well?</ask>'`,
    'waits/2_B.sh': '# ray: wait: {event: ci}\necho hi',
    'dies/1_A.sh': 'kill -9 $PPID',
  });
  await box.ray(['dies', '--workflow-id=held']);
  await box.ray(['pause', 'held']);
  await box.ray(['waits', '--workflow-id=idle', '--on-ask=pause']);
  const waiter = box.start(process.execPath, [rayBin, '--resume=idle', '--input=yes', '--events=events']);
  await expect.poll(() => box.exists('events') && box.read('events'), { timeout: 30_000 }).toContain('step_waiting');
  waiter.child.kill('SIGKILL');
  await waiter.exit;
  const { json } = await box.ray(['doctor', '--json']);
  expect(json.store.runs).toEqual({ paused: 1, waiting: 1 });
  expect(json.warnings.join()).not.toContain('nothing is driving');
});
