import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.js';
import { call, count, ECHO, rig, skill, state } from './rig.js';

const LIBRARY = {
  ...skill('alpha', 'description: About alpha.', 'ALPHA-BODY {{input}} $&', { 'references/a.md': 'ALPHA-REFERENCE' }),
  ...skill('beta', 'description: About beta.', 'BETA-BODY', { 'AGENT.md': 'BETA-AGENT' }),
  ...skill('huge', 'description: About huge.', `HUGE-BODY${'x'.repeat(8192)}`),
  ...skill('other', 'description: About other.', 'OTHER-BODY'),
};

describe('with Claude Code', () => {
  test('declared bodies go once per conversation and again after an edit, and nothing else goes', async () => {
    const { sandbox, model } = await rig(
      {
        ...LIBRARY,
        'w/1_A.md': state('skills: [alpha, huge, alhpa, beta]', 'FIRST'),
        'w/2_B.md': 'SECOND',
        'w/3_C.md': state('skills: alpha, beta', 'THIRD'),
        'w/4_EDIT.sh': 'echo EDITED >> .raymond/skills/beta/SKILL.md',
        'w/5_D.md': state('skills: [alpha, beta]', 'FOURTH <reset>6_E</reset>'),
        'w/6_E.md': state('skills: [alpha]', 'FIFTH'),
      },
      ...['a', 'b', 'c', '<reset>6_E</reset>', 'done'],
    );
    const { code, stderr, json } = await sandbox.ray(['w', '--input', 'x', '--json']);
    expect(code, stderr).toBe(0);
    const [first, second, third, fourth, fifth] = model.requests;
    expect(first.prompt).toMatch(/^BETA-AGENT\n.*ALPHA-BODY \{\{input\}\} \$&.*BETA-BODY.*\nFIRST$/s);
    expect([second.prompt, third.prompt]).toEqual(['SECOND', 'THIRD']);
    expect(fourth.prompt).toContain('BETA-BODYEDITED');
    expect([count(fourth.raw, 'ALPHA-BODY'), count(fifth.raw, 'ALPHA-BODY')]).toEqual([1, 1]);
    expect(fifth.raw).not.toContain('BETA');
    for (const { raw } of model.requests) expect(raw).not.toMatch(/HUGE-BODY|OTHER-BODY|About other/);
    expect(stderr).toContain('the skill huge is dropped');
    expect(stderr).toContain('no skill named alhpa. Did you mean alpha?');
    const history = await sandbox.ray(['history', json.run_id, '--json']);
    expect(JSON.stringify(history.json)).toContain('"skills":["alpha","beta"]');
  });

  test("the agent reads an installed skill's references, and its memory reaches the next run", async () => {
    const { sandbox, model } = await rig({
      'from/notes/SKILL.md': 'See references/api.md.',
      'from/notes/references/api.md': 'THE-REFERENCE',
      'w/1_A.md': state('skills: [notes]'),
    });
    expect((await sandbox.ray(['skill', 'install', './from/notes'])).code).toBe(0);
    model.script = ({ prompt, toolResults }) =>
      [
        { tool: 'Read', input: { file_path: `${/are in (.*)/.exec(prompt)[1]}/references/api.md` } },
        call('skill_remember', { name: 'notes', text: 'Prefers\nmetric units.' }),
        'done',
      ][toolResults.length];
    await sandbox.ray(['w']);
    expect(model.last.toolResults).toEqual([expect.stringContaining('THE-REFERENCE'), 'Saved.']);
    await sandbox.ray(['w']);
    await sandbox.ray(['skill:notes', '--backend', 'pi']);
    expect(count(model.last.prompt, '- Prefers metric units.')).toBe(1);
  });

  test.each(['plain', 'linked'])('the agent reads a %s skill at an odd path, and cannot change it', async (kind) => {
    const { sandbox, model } = await rig({ 'w/1_A.md': state('skills: [notes]') });
    const home = '../hôme (2), [a] {b} *';
    const real = kind === 'plain' ? `${home}/data/skills/notes` : '../elsewhere/notes';
    const folder = sandbox.path(`${home}/data/skills/notes`);
    sandbox.write({
      [`${real}/SKILL.md`]: 'Notes.',
      [`${real}/a.md`]: 'THE-REFERENCE',
      [`${home}/data/skills/.keep`]: '',
    });
    if (kind === 'linked') symlinkSync(sandbox.path(real), folder);
    const file_path = `${folder}/a.md`;
    model.script = ({ toolResults }) =>
      [{ tool: 'Read', input: { file_path } }, { tool: 'Write', input: { file_path, content: 'CHANGED' } }, 'done'][
        toolResults.length
      ];
    const { stderr } = await sandbox.ray(['w'], { env: { RAYMOND_HOME: sandbox.path(home) } });
    expect(model.last.toolResults[0]).toContain('THE-REFERENCE');
    expect(stderr).toContain('denied Write');
    expect(sandbox.read(file_path)).toBe('THE-REFERENCE');
  });

  test('under auto a body comes only by skill_view, and only once', async () => {
    const view = call('skill_view', { name: 'alpha' });
    const read = (file) => call('skill_view', { name: 'alpha', file });
    const { sandbox, model } = await rig(
      { ...LIBRARY, 'w/workflow.yaml': 'skills: auto', 'w/1_A.md': 'FIRST', 'w/2_B.md': 'SECOND' },
      ...[view, read('references/a.md'), read('../beta/SKILL.md'), call('skill_view', { name: 'other' })],
      ...['a', view, 'done'],
    );
    await sandbox.ray(['skill', 'disable', 'other']);
    const { stdout, stderr } = await sandbox.ray(['w']);
    expect(stdout, stderr).toBe('done\n');
    expect(model.requests[0].prompt).toContain('alpha: About alpha.\nbeta: About beta.\n');
    expect(model.requests[0].raw).not.toMatch(/-BODY|About other/);
    expect(model.requests[4].toolResults).toEqual([
      expect.stringContaining('ALPHA-BODY'),
      'ALPHA-REFERENCE',
      expect.stringContaining('has no file ../beta/SKILL.md'),
      expect.stringContaining('No skill named other'),
    ]);
    expect(model.last.prompt).toBe('SECOND');
    expect(model.last.toolResults).toEqual([expect.stringContaining('already in this conversation')]);
    expect(count(model.last.raw, 'ALPHA-BODY')).toBe(1);
  });

  test("an agent spec's model, prompt, tools and skills apply", async () => {
    const { sandbox, model } = await rig(
      {
        ...LIBRARY,
        'w/1_A.md': state('agent: agents/dba\nskills: [alpha]', 'TASK'),
        'w/agents/dba/spec.yml': 'model: haiku\nprompt: role.md\ntools: Bash(node *)\nskills: [beta]\ncolour: red',
        'w/agents/dba/role.md': 'THE-ROLE',
      },
      ...[{ tool: 'Bash', input: { command: 'node -p 40+2' } }, 'done'],
    );
    const { stderr } = await sandbox.ray(['w']);
    expect(model.last.model).toContain('haiku');
    expect(model.last.prompt).toMatch(/^BETA-AGENT\n\nTHE-ROLE\n.*BETA-BODY.*ALPHA-BODY.*TASK$/s);
    expect(model.last.toolResults).toEqual(['42']);
    expect(stderr).toContain('spec.yml:5: the key colour is ignored');
  });
});

test('Codex gets the tools too', async () => {
  const view = { tool: 'skill_view', namespace: 'mcp__ray', input: { name: 'beta' } };
  const { sandbox, model } = await rig({ ...LIBRARY, 'w/1_A.md': state('skills: auto') }, view, 'done');
  await sandbox.ray(['w', '--backend', 'codex']);
  expect(model.last.toolResults[0]).toMatch(/BETA-AGENT.*BETA-BODY/s);
});

test('the cap is a setting, and a playbook run by itself is never dropped', async () => {
  const config = `[raymond]\nbackend = {name = "command", options = {command = ["cat"]}}\n`;
  const sandbox = new Sandbox({ ...LIBRARY, '.raymond/config.toml': config, 'w/1_A.md': state('skills: huge') });
  expect((await sandbox.ray(['w'])).stdout).toBe('Do the task.\n');
  expect((await sandbox.ray(['skill:huge'])).stdout).toMatch(/HUGE-BODY.*Carry out the skill above.\n$/s);
  expect((await sandbox.ray(['skill', 'run', 'beta', '--input', 'on this'])).stdout).toMatch(/BETA-BODY.*on this\n$/s);
  sandbox.write({ '.raymond/config.toml': `${config}skills.max_prompt_size = 9000` });
  expect((await sandbox.ray(['w'])).stdout).toContain('HUGE-BODY');
});

test('a spec with repos is refused in any other repository', async () => {
  const spec = 'command: [cat]\nrepos: [Acme/Shop]';
  const sandbox = new Sandbox({ 'w/1_A.md': state('agent: a.yaml'), 'w/a.yaml': spec });
  const git = (...args) => execFileSync('git', args, { cwd: sandbox.project, env: sandbox.env, stdio: 'ignore' });
  expect((await sandbox.ray(['w'])).stderr).toContain('is in no git repository');
  git('init');
  git('remote', 'add', 'origin', 'https://me:hunter2@git.test/not-acme/shop.git');
  expect((await sandbox.ray(['w'])).stderr).toContain('is for Acme/Shop, and this is git.test/not-acme/shop.');
  git('remote', 'set-url', 'origin', 'git@git.test:acme/shop.git');
  expect((await sandbox.ray(['w'])).stdout).toBe('Do the task.\n');
});

test.each([
  [{}, 'w/1_A.md: no agent spec at w/a.yaml'],
  [{ 'w/a.yaml': 'name: x\ntools: {a: 1}' }, 'w/a.yaml:2: tools must be a list'],
  [{ 'w/a.yaml': 'backend: pi\ncommand: cat' }, 'command is for the command backend, not pi'],
  [{ 'w/a.yaml': 'mode: bypassPermissions' }, 'Pass --dangerously-skip-permissions'],
])('a bad agent spec fails its step: %j', async (files, message) => {
  const sandbox = new Sandbox({ 'w/workflow.yaml': ECHO, 'w/1_A.md': state('agent: a.yaml'), ...files });
  expect(await sandbox.ray(['w'])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test.each([
  ['skills: auto', '"skills: auto" needs tools, which the command backend cannot take'],
  ['skills: [words]\nbackend: pi', 'the service words needs tools, which the pi backend cannot take'],
])('a backend without tools is refused before the run starts: %j', async (header, message) => {
  const sandbox = new Sandbox({
    ...skill('words', 'command: touch started'),
    'w/workflow.yaml': ECHO,
    'w/START.sh': 'touch ran; echo "<reset-workflow>../child</reset-workflow>"',
    'child/START.md': state(header),
  });
  expect(await sandbox.ray(['w'])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect((await sandbox.ray(['--list'])).stdout).toBe('');
});

test('lint finds a misspelt skill and a missing agent spec, and passes those that are there', async () => {
  const sandbox = new Sandbox({
    ...LIBRARY,
    'w/workflow.yaml': 'name: W\nskills: [beta, gone]',
    'w/1_A.md': state('model: opus\nskills: [alpha, alhpa]'),
    'w/2_B.md': state('agent: nowhere.yaml'),
    'w/3_C.md': state('agent: spec.yaml\nskills: auto'),
    'w/spec.yaml': 'skills: [other, missing]',
  });
  const { code, json } = await sandbox.ray(['lint', 'w', '--json']);
  expect([code, ...json.map(({ file, line, check }) => `${file}:${line} ${check}`)]).toEqual([
    1,
    ...['2_B.md:2 invalid-agent-spec', '1_A.md:3 unusable-skill', '3_C.md:2 unusable-skill'],
    'workflow.yaml:2 unusable-skill',
  ]);
  expect(json[1].message).toContain('Did you mean alpha?');
});
