import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.js';
import { answer, call, rig, skill, state } from './rig.js';

const SCRIPTS = '.raymond/skills/db/scripts';
const DB = skill('db', 'requires_scripts: [go.sh, scripts/x.ts, direct, out.sh]\ndangerous: true', 'DB-BODY', {
  'scripts/go.sh': 'echo ran >> log; printf "[%s]" "$@"',
  'scripts/secret.sh': 'echo ran >> log',
});
const CALLER = {
  'w/1_A.sh': `echo '<function-workflow return="2_B" input="[1.10]">skill:db/scripts/go.sh</function-workflow>'`,
  'w/2_B.sh': 'echo "got $RAYMOND_INPUT"',
};
const ARGS = ['a b', '$(touch pwned)', '--all'];

describe('asked for by an agent', () => {
  async function suspended() {
    const { sandbox, model } = await rig(
      { ...DB, 'w/1_A.md': state('skills: [db]') },
      call('skill_run_script', { name: 'db', script: 'secret.sh' }),
      call('skill_run_script', { name: 'db', script: 'go.sh', args: ARGS }),
      call('skill_run_script', { name: 'db', script: 'go.sh', args: ['second'] }),
      ...['<result>too early</result>', 'done'],
    );
    const asked = await sandbox.ray(['w', '--on-ask=pause']);
    expect(asked.code, asked.stderr).toBe(2);
    return { sandbox, model, asked };
  }

  test('it runs once after an approval, and the agent gets its output', async () => {
    const { sandbox, model, asked } = await suspended();
    expect(model.last.toolResults).toEqual([
      expect.stringContaining('requires_scripts does not name it'),
      expect.stringContaining('has not run yet'),
      expect.stringContaining('Another script is waiting'),
    ]);
    expect(asked.json.asking.options).toEqual(['approve', 'reject']);
    for (const fact of [sandbox.path(`${SCRIPTS}/go.sh`), JSON.stringify(ARGS), 'dangerous']) {
      expect(asked.json.asking.prompt).toContain(fact);
    }
    expect(sandbox.exists('log')).toBe(false);
    expect((await answer(sandbox, asked, 'Approve')).stdout).toBe('done\n');
    expect((await answer(sandbox, asked, 'approve')).stdout).toBe('done\n');
    expect(sandbox.read('log')).toBe('ran\n');
    expect(model.last.prompt).toContain('[a b][$(touch pwned)][--all]');
    expect(model.last.userTexts.map((text) => text.includes('DB-BODY'))).toEqual([true, false]);
  });

  test('it never runs after a refusal', async () => {
    const { sandbox, model, asked } = await suspended();
    expect((await answer(sandbox, asked, 'reject')).stdout).toBe('done\n');
    expect(model.last.prompt).toContain('rejected db/scripts/go.sh');
    expect(sandbox.exists('log')).toBe(false);
  });
});

describe('called by a workflow', () => {
  test.each([
    ['approve', 'got [1.10]\n', true],
    ['reject', 'got rejected: skill:db/scripts/go.sh was not run.\n', false],
  ])('%s', async (text, stdout, ran) => {
    const sandbox = new Sandbox({ ...DB, ...CALLER });
    const asked = await sandbox.ray(['w', '--on-ask=pause']);
    expect(asked.json.asking.prompt).toContain('["1.10"]');
    expect(await answer(sandbox, asked, text)).toMatchObject({ code: 0, stdout });
    expect(sandbox.exists('log') && sandbox.read('log') === 'ran\n').toBe(ran);
  });

  test.each(['go.sh', 'lib/helper.sh'])('a change to %s is asked about again', async (file) => {
    const sandbox = new Sandbox({ ...DB, ...CALLER });
    const asked = await sandbox.ray(['w', '--on-ask=pause']);
    sandbox.write({ [`${SCRIPTS}/${file}`]: 'echo changed >> log' });
    const again = await answer(sandbox, asked, 'approve');
    expect(again.json.asking.prompt).toContain('changed after the last question');
    expect((await answer(sandbox, asked, 'approve')).code).toBe(2);
    expect(sandbox.exists('log')).toBe(false);
    expect((await answer(sandbox, again, 'approve')).code).toBe(0);
    expect(sandbox.exists('log')).toBe(true);
  });

  test.each(['SIGINT', 'SIGKILL'] as const)('a script cut short by %s needs a new approval', async (signal) => {
    const sandbox = new Sandbox({ ...DB, ...CALLER, [`${SCRIPTS}/go.sh`]: 'echo ran >> log; sleep 100' });
    const resume = ['--resume', (await sandbox.ray(['w', '--on-ask=pause'])).json.run_id];
    const { child, exit } = sandbox.startRay([...resume, '--input', 'approve']);
    await expect.poll(() => sandbox.exists('log')).toBe(true);
    child.kill(signal);
    await exit;
    expect((await sandbox.ray(resume)).json.asking.prompt).toContain('It was started once');
    expect(sandbox.read('log')).toBe('ran\n');
  });

  test('the retry of a script that failed needs a new approval', async () => {
    const sandbox = new Sandbox({ ...DB, ...CALLER, [`${SCRIPTS}/go.sh`]: 'echo ran >> log; echo why >&2; exit 3' });
    const asked = await sandbox.ray(['w', '--on-ask=pause']);
    expect((await answer(sandbox, asked, 'approve')).stderr).toMatch(/go.sh exited with code 3.*why/s);
    expect((await sandbox.ray(['--resume', asked.json.run_id])).code).toBe(2);
    expect(sandbox.read('log')).toBe('ran\n');
  });
});

describe('ray skill run', () => {
  test.each([
    ['go.sh', '\ufeffset -e\r\necho "$1 <goto>X</goto>"\r\n', '-n <goto>X</goto>\n'],
    ['x.ts', 'import { argv } from "node:process";\nconst arg: string = argv[2];\nconsole.log(arg);', '-n\n'],
    ['direct', '#!/bin/sh\necho "got $1"', 'got -n\n'],
  ])('runs %s', async (file, text, stdout) => {
    const sandbox = new Sandbox({ ...DB, [`${SCRIPTS}/${file}`]: text });
    if (file === 'direct') chmodSync(sandbox.path(`${SCRIPTS}/${file}`), 0o755);
    const asked = await sandbox.ray(['skill', 'run', 'db', file, '--', '-n']);
    expect(await answer(sandbox, asked, 'approve')).toMatchObject({ code: 0, stdout });
  });

  test('shows hidden characters, and exits 1 on a refusal', async () => {
    const sandbox = new Sandbox(DB);
    const asked = await sandbox.ray(['skill', 'run', 'db', 'scripts/go.sh', 'a\u202eb\nc']);
    expect(asked.json.asking.prompt).toContain('["a\\u{202e}b\\nc"]');
    expect(await answer(sandbox, asked, 'reject')).toMatchObject({ code: 1, stdout: '' });
  });

  test('ends a script at the timeout, however much it prints', async () => {
    const sandbox = new Sandbox({ ...DB, [`${SCRIPTS}/go.sh`]: 'while :; do echo more; sleep 0.05; done' });
    const asked = await sandbox.ray(['skill', 'run', 'db', 'go.sh', '--timeout', '0.3']);
    expect((await answer(sandbox, asked, 'approve')).stderr).toContain('was ended after 0.3 s');
  });

  test.each([
    ['secret.sh', 'requires_scripts does not name it'],
    ['../SKILL.md', 'requires_scripts does not name it'],
    ['x.ts', 'no such file'],
    ['out.sh', 'lies outside the scripts/ of db'],
  ])('refuses %s', async (file, message) => {
    const sandbox = new Sandbox({ ...DB, 'elsewhere.sh': '' });
    symlinkSync(sandbox.path('elsewhere.sh'), sandbox.path(`${SCRIPTS}/out.sh`));
    const exit = await sandbox.ray(['skill', 'run', 'db', file]);
    expect(exit).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });
});

test.each([
  [{ 'w/1_A.md': state('skills: [db]') }, true],
  [{ 'w/1_A.md': state('skills: auto') }, true],
  [{ 'w/1_A.md': state('agent: a.yaml'), 'w/a.yaml': 'skills: db' }, true],
  [{ 'w/1_A.md': 'Go.', 'w/workflow.yaml': 'skills: [db]' }, true],
  [{ 'w/1_A.sh': 'echo "<reset-workflow>skill:db</reset-workflow>"' }, true],
  [CALLER, true],
  [{ 'w/1_A.md': state('skills: [prose, unknown]') }, false],
])('the ask scan of %j', async (files, asks) => {
  const sandbox = new Sandbox({ ...DB, ...skill('prose', 'name: prose'), ...files });
  expect((await sandbox.ray(['inspect', 'w', '--json'])).json.requires_human_input).toBe(asks);
  const { stderr } = await sandbox.ray(['w', '--on-ask=reject']);
  expect(stderr.includes('requires human input'), stderr).toBe(asks);
});
