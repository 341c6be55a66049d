import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, call, rig, skill, state } from '../../steps/skills/rig.js';
import { repository, type Sandbox } from '../../support/sandbox.js';
import { addService, environmentOf, KEY, living, SERVICE, started } from './support.js';

const EXAMPLE = join(repository, 'examples', 'word-tools');
const USES_SERVICE = { 'w/1_A.md': state('skills: [svc]') };

/** The command lines of this sandbox's processes that have the key in their environment. */
function holders(sandbox: Sandbox): string[] {
  const pids = readdirSync('/proc').filter((pid) => [KEY, sandbox.root].every((it) => environmentOf(pid).includes(it)));
  return pids.map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim());
}

function filesWithKey({ root }: Sandbox): string[] {
  return spawnSync('grep', ['-rl', KEY, root], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);
}

test("Claude Code calls the example's tools, and its .env reaches the service alone", async () => {
  const { sandbox, model } = await rig({ 'w/1_A.md': state('skills: [word-tools]') });
  sandbox.env.RAYMOND_HOME = sandbox.home;
  expect((await sandbox.ray(['skill', 'install', EXAMPLE])).code).toBe(0);
  const env = join(sandbox.home, 'data/skills/word-tools/.env');
  sandbox.write({ [env]: `KEY=${KEY}` });
  const calls = [
    call('count_words', { text: "It's one, two - two." }),
    call('top_words', { text: 'b a B', limit: 1 }),
    call('count_words', { text: 3 }),
    { tool: 'Read', input: { file_path: env } },
  ];
  let during: string[] = [];
  model.script = ({ toolResults }) => {
    during = holders(sandbox);
    return calls[toolResults.length] ?? 'done';
  };
  const { stdout, stderr } = await sandbox.ray(['w']);
  expect(stdout, stderr).toBe('done\n');
  expect(model.last.prompt).toContain('instead of counting words yourself');
  expect(model.last.toolResults.slice(0, 3)).toEqual([
    '{"words":4}',
    '[{"word":"b","count":2}]',
    expect.stringContaining('word-tools: text must be a string'),
  ]);
  expect([during, holders(sandbox)]).toEqual([['node server.mjs'], []]);
  expect(filesWithKey(sandbox)).toEqual([env]);
  expect(model.last.raw + stderr).not.toContain(KEY);
});

test('a death in mid-call is reported and mended, and nothing outlives a pause', async () => {
  const { sandbox, model } = await rig(
    { ...USES_SERVICE, 'w/2_B.md': state('skills: [svc]') },
    ...[call('die'), call('pid'), '<ask next="2_B">Go on?</ask>', call('pid'), 'done'],
  );
  addService(sandbox);
  const asked = await sandbox.ray(['w', '--on-ask=pause']);
  expect(model.last.toolResults).toEqual([expect.stringContaining('last words [KEY]'), String(started(sandbox)[1])]);
  expect(asked.stderr).toContain('the service svc exited with code 7 during die');
  expect([asked.code, living(sandbox)]).toEqual([2, []]);
  await answer(sandbox, asked, 'yes');
  expect(model.last.toolResults).toEqual([String(started(sandbox)[2])]);
  expect([living(sandbox), filesWithKey(sandbox)]).toEqual([[], [sandbox.path('.raymond/skills/svc/.env')]]);
});

test('auto starts only enabled services, and clashing names get the skill in front', async () => {
  const { sandbox, model } = await rig(
    { 'w/1_A.md': state('skills: auto') },
    ...[call('one_pid'), call('two_pid'), call('skill_view', { name: 'one' }), 'done'],
  );
  for (const name of ['one', 'two', 'idle']) addService(sandbox, { name });
  sandbox.write(skill('bad', 'command: exit 1'));
  for (const name of ['one', 'two', 'bad']) await sandbox.ray(['skill', 'enable', name]);
  expect((await sandbox.ray(['w'])).stderr).toContain('the service bad exited with code 1');
  const [one, two, view] = model.last.toolResults;
  expect([one, two].map(Number).sort()).toEqual(started(sandbox).sort());
  expect([model.last.prompt, view].map((text) => text.includes('SYSTEM-PROMPT'))).toEqual([false, true]);
});

test('a run that waits for a service can be interrupted, or killed and then resumed', async () => {
  const { sandbox } = await rig(USES_SERVICE);
  addService(sandbox, { mode: 'mute' });
  const stopWith = async (signal, args) => {
    const { child, exit } = sandbox.startRay(args);
    await expect.poll(() => living(sandbox)).toHaveLength(1);
    child.kill(signal);
    return exit;
  };
  expect((await stopWith('SIGINT', ['w', '--workflow-id', 'r'])).stderr).toContain('interrupted');
  expect(living(sandbox)).toEqual([]);
  await stopWith('SIGKILL', ['--resume', 'r']);
  addService(sandbox, { mode: 'exit' });
  expect((await sandbox.ray(['--resume', 'r'])).stderr).toContain('the service svc exited with code 3');
  expect(living(sandbox)).toEqual([]);
});

describe('image, against a stand-in for the engine', () => {
  async function withEngine(engine: string, image: string, ...replies) {
    const { sandbox, model } = await rig(USES_SERVICE, ...replies);
    const home = join(sandbox.root, 'agent-clis');
    sandbox.write({
      [join(home, engine)]: `#!/bin/sh\nexec '${process.execPath}' '${import.meta.dirname}/engine.mjs' "$@"`,
      [join(home, 'tools.mjs')]: readFileSync(SERVICE),
    });
    chmodSync(join(home, engine), 0o755);
    // No real engine is within reach.
    Object.assign(sandbox.env, { PATH: home, ENGINE_HOME: home });
    addService(sandbox, { header: `image: ${image}`, mode: 'stubborn' });
    return { sandbox, model, calls: () => sandbox.read(join(home, 'calls')) };
  }

  test.each(['docker', 'podman'])('%s runs it on loopback, and removes it', async (engine) => {
    const { sandbox, model, calls } = await withEngine(engine, 'tools', call('pid'), 'done');
    const { stdout, stderr } = await sandbox.ray(['w']);
    expect(stdout, stderr).toBe('done\n');
    expect([model.last.toolResults.map(Number), living(sandbox)]).toEqual([started(sandbox), []]);
    const lines = calls().trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).args.join(' ')).join('\n')).toMatch(
      /^run --rm --name (ray-svc-\w+) --publish 127.0.0.1:\d+:8080 --env-file \S+ -- tools\nrm --force --volumes \1$/,
    );
    expect(filesWithKey(sandbox)).toEqual([sandbox.path('.raymond/skills/svc/.env')]);
  });

  test('a container does not outlive a SIGKILL of ray', async () => {
    const { sandbox, model } = await withEngine('docker', 'tools', { hang: true });
    const { child } = sandbox.startRay(['w', '--workflow-id', 'r']);
    await expect.poll(() => model.requests).toHaveLength(1);
    expect(living(sandbox)).toHaveLength(1);
    child.kill('SIGKILL');
    await expect.poll(() => living(sandbox)).toEqual([]);
    await sandbox.ray(['cancel', 'r']);
  });

  test.each([
    ['docker', /svc exited with code 125 before it was ready.*Unable to find image 'nope:latest'/s],
    ['neither', /svc needs docker or podman on the PATH/],
  ])('a missing image or engine fails the step: %s', async (engine, message) => {
    const { sandbox } = await withEngine(engine, 'nope');
    expect(await sandbox.ray(['w'])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  });
});
