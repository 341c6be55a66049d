import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installSkills } from '../../../src/skills/library/install.js';
import { browseSkills } from '../../../src/skills/sources/catalog.js';
import { describeGitSource, parseGitSource } from '../../../src/skills/sources/source.js';
import { SkillBox, serve, skillText } from '../support.js';

const TEAM = {
  'README.md': 'Our skills',
  'skills/writing/notes/SKILL.md': skillText('description: Takes minutes\ntags: [meetings]'),
  'skills/writing/notes/references/style.md': 'Short.',
  'skills/ops/folder/SKILL.md': skillText('name: deploy\nsubmittedBy: ops-team\ndateAdded: 2020-05-06'),
  'skills/ops/folder/scripts/go.py': 'print(1)',
};

const install = (box: SkillBox, source: string) =>
  installSkills(box.library(), source, { settings: box.settings, force: true });

const git = (box: SkillBox, repository: string, ...args: string[]) =>
  execFileSync('git', args, { cwd: join(box.root, 'git', repository), env: box.env });

test.each([
  ['o/r', { url: 'https://git.invalid/o/r', path: '' }],
  ['o/r/a/b/#v1', { url: 'https://git.invalid/o/r', path: 'a/b', ref: 'v1' }],
  ['file:///srv/r//a/b', { url: 'file:///srv/r', path: 'a/b' }],
  ['git@git.invalid:o/r.git/a', { url: 'git@git.invalid:o/r.git', path: 'a' }],
  ['https://git.invalid/o/r/blob/main/a/SKILL.md', { url: 'https://git.invalid/o/r', path: 'a', ref: 'main' }],
  ['https://git.invalid/o/r/blob/v1%2B2/my%20notes/SKILL.md?plain=1#L3', { path: 'my notes', ref: 'v1+2' }],
  ['https://git.invalid/o/r?tab=readme-ov-file', { url: 'https://git.invalid/o/r', path: '' }],
  ['o/r#@team/grün@1.0+2', { ref: '@team/grün@1.0+2' }],
  ['https://me:secret@git.invalid/o/r.git/a', { label: 'https://git.invalid/o/r.git', path: 'a' }],
])('%s is read, and can be written down again', (text, expected) => {
  const source = parseGitSource(text, 'https://git.invalid');
  expect(source).toMatchObject(expected);
  const again = source && parseGitSource(describeGitSource(source), 'https://git.invalid');
  expect([again?.path, again?.ref]).toEqual([source?.path, source?.ref]);
});

test('what git could take for an option, a command or a way up is no source', () => {
  for (const text of ['--upload-pack=x/y', 'ext::sh -c x', 'ssh://-oProxyCommand=x/y', '../r', 'o/..']) {
    expect(parseGitSource(text, 'https://git.invalid'), text).toBeUndefined();
  }
  expect(() => parseGitSource('o/r/../x', '')).toThrow('leaves the repository');
  for (const ref of ['--all', '+main', 'a:b', 'a*', 'a~1', 'a b', 'a@{1}']) {
    expect(() => parseGitSource(`o/r#${ref}`, ''), ref).toThrow('no branch');
  }
});

test('a repository installs whole, and only once its code is acknowledged', async () => {
  const box = new SkillBox();
  const revision = box.commit('team/skills', TEAM);
  const refused = await box.skill('install', 'team/skills');
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringMatching(/deploy .*scripts\/go.py[\s\S]*--acknowledge-risk/),
  ]);
  expect(box.names()).not.toContain('notes');
  expect((await box.skill('install', 'team/skills', '--acknowledge-risk', '--json')).json).toMatchObject([
    { name: 'deploy', install: { source: 'team/skills/skills/ops/folder', revision } },
    { name: 'notes', code: [] },
  ]);
  expect(box.read(`${box.installed}/notes/references/style.md`)).toBe('Short.');
});

test('one skill is chosen by its path, its name or a URL, at any commit', async () => {
  const box = new SkillBox();
  const old = box.commit('team/skills.git', TEAM);
  box.commit('team/skills.git', { 'skills/writing/notes/SKILL.md': 'Newer.' });
  expect(await install(box, 'team/skills/skills/writing/notes')).toMatchObject([{ body: 'Newer.' }]);
  expect(await install(box, `team/skills/notes#${old}`)).toMatchObject([
    { body: 'Do it well.', install: { revision: old } },
  ]);
  expect(await install(box, `${box.settings.gitUrl}/team/skills.git/skills/writing`)).toMatchObject([
    { name: 'notes' },
  ]);
  await expect(install(box, 'team/skills/notse')).rejects.toThrow('Did you mean notes?');
  await expect(install(box, 'team/absent')).rejects.toThrow('team/absent: git cannot fetch it');
});

test("a shortened commit and a browser's address of a branch with a slash are found, and a wrong one is named", async () => {
  const box = new SkillBox();
  const revision = box.commit('team/skills', TEAM);
  git(box, 'team/skills', 'branch', 'feature/x');
  box.commit('team/skills', { 'skills/writing/notes/SKILL.md': 'Newer.' });
  expect(await install(box, `team/skills/notes#${revision.slice(0, 7)}`)).toMatchObject([{ install: { revision } }]);
  expect(await install(box, 'team/skills/x/skills/writing#feature')).toMatchObject([
    { install: { revision, source: 'team/skills/skills/writing/notes#feature/x' } },
  ]);
  await expect(install(box, 'team/skills#mian')).rejects.toThrow('no branch, tag or commit mian. Did you mean main?');
});

test('a repository with SHA-256 ids installs, and what git does not fetch is named', async () => {
  const box = new SkillBox();
  git(box, '..', 'init', '--quiet', '--object-format=sha256', 'git/team/new');
  mkdirSync(join(box.root, 'git/team/new/notes/lib'), { recursive: true });
  git(box, 'team/new', 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(64)},notes/lib`);
  box.commit('team/new', { 'notes/SKILL.md': 'Text.', 'notes/a.png': 'version https://git-lfs.github.com/spec/v1\n' });
  expect(await install(box, 'team/new')).toMatchObject([
    { warnings: [expect.stringContaining('notes came without the submodule lib, the Git LFS file a.png.')] },
  ]);
  await expect(install(box, 'team/new/notes/lib')).rejects.toThrow('notes/lib is a submodule');
});

test('a link is copied if it stays in the repository, and refused if it leaves', async () => {
  const box = new SkillBox({ 'private.md': skillText('description: private') });
  const repository = join(box.root, 'git/team/links');
  for (const folder of ['inside', 'outside']) mkdirSync(join(repository, folder), { recursive: true });
  symlinkSync('../shared.txt', join(repository, 'inside/shared.txt'));
  symlinkSync(box.path('private.md'), join(repository, 'outside/SKILL.md'));
  symlinkSync(box.project, join(repository, 'door'));
  box.commit('team/links', { 'shared.txt': 'Shared.', 'inside/SKILL.md': 'Text.' });
  await install(box, 'team/links/inside');
  expect(box.read(`${box.installed}/inside/shared.txt`)).toBe('Shared.');
  await expect(install(box, 'team/links/outside')).rejects.toThrow('is a link that leads out');
  await expect(install(box, 'team/links/door')).rejects.toThrow('has no skill at door');
  const { skills } = await browseSkills(box.library(), { settings: box.settings, source: 'team/links' });
  expect(skills[1]).toMatchObject({ name: 'outside', description: '', broken: expect.stringContaining('link') });
});

test("no hook or filter runs, and the caller's repository is left alone", async () => {
  const box = new SkillBox();
  box.commit('team/one', { 'SKILL.md': 'Text.', '.gitattributes': '* filter=mark' });
  const hook = box.path('hooks/post-checkout');
  box.write({
    [hook]: `#!/bin/sh\ntouch ${box.path('ran')}\ncat\n`,
    '../home/.gitconfig': `[core]\nhooksPath = ${box.path('hooks')}\n[filter "mark"]\nsmudge = ${hook}\n`,
  });
  chmodSync(hook, 0o755);
  const exit = await box.ray(['skill', 'install', 'team/one'], { env: { GIT_INDEX_FILE: box.path('index') } });
  expect([exit.stdout, box.exists('ran'), box.exists('index')]).toEqual([
    expect.stringContaining('Installed one'),
    false,
    false,
  ]);
});

test('a server that wants a password, or never answers, gives a message and no prompt', async () => {
  const box = new SkillBox();
  box.write({ askpass: `#!/bin/sh\ntouch ${box.path('asked')}\n` });
  chmodSync(box.path('askpass'), 0o755);
  const gitUrl = await serve(({ url }, response) => {
    if (url?.includes('private')) response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  box.configure({ gitUrl });
  const env = { GIT_ASKPASS: box.path('askpass'), SSH_ASKPASS: box.path('askpass') };
  expect((await box.ray(['skill', 'install', 'team/private'], { env })).stderr).toContain('log in with git first');
  expect(box.exists('asked')).toBe(false);
  box.configure({ timeoutMs: 500 });
  expect((await box.skill('install', 'team/silent')).stderr).toContain('git did not finish in 500ms');
});

test("the user's ssh command is used, and told not to prompt", async () => {
  const box = new SkillBox();
  box.write({ ssh: `#!/bin/sh\necho "$@" > ${box.path('arguments')}\nexit 1\n` });
  chmodSync(box.path('ssh'), 0o755);
  await box.ray(['skill', 'install', 'git@git.invalid:o/r'], { env: { GIT_SSH_COMMAND: `${box.path('ssh')} -i key` } });
  expect(box.read('arguments')).toMatch(/^-o BatchMode=yes -i key .*git@git.invalid/);
});

test('a tap is browsed with credits and dates, searched, and remembered when it is down', async () => {
  const box = new SkillBox({ 'skills/mine.md': skillText('description: For meetings') });
  box.commit('team/skills', TEAM);
  box.commit(
    'team/skills',
    { 'skills/writing/notes/references/style.md': 'Long.' },
    'author-two',
    '2025-06-07T08:09:10+00:00',
  );
  await box.skill('tap', 'add', 'team/skills');
  expect((await box.skill('tap', 'list')).stdout).toBe('team/skills\n');
  const offered = [
    { name: 'deploy', hasCode: true, submittedBy: 'ops-team', dateAdded: '2020-05-06' },
    {
      source: 'team/skills/skills/writing/notes',
      hasCode: false,
      submittedBy: 'author-one',
      dateAdded: expect.stringMatching(/^2024-01-02T03:04:05/),
      dateModified: expect.stringMatching(/^2025-06-07T08:09:10/),
    },
  ];
  expect((await box.skill('browse', '--json')).json).toMatchObject(offered);
  renameSync(join(box.root, 'git'), join(box.root, 'down'));
  const offline = await box.skill('browse', '--source', 'team/skills', '--json');
  expect([offline.json, offline.stderr]).toMatchObject([offered, expect.stringContaining('Showing what it had')]);
  expect((await box.skill('search', 'MEETINGS', '--json')).json).toMatchObject([
    { source: 'local' },
    { name: 'notes' },
  ]);
  expect((await box.skill('tap', 'remove', 'team/skils')).stderr).toContain('Did you mean team/skills?');
  await box.skill('tap', 'remove', 'team/skills');
  expect((await box.skill('tap', 'list', '--json')).json).toEqual([]);
});
