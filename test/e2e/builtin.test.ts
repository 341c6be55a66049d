// The workflows that come with ray, on real repositories, with the real Claude Code CLI.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { type Reply, startModelServer } from '../support/model-server.js';
import { type Exit, type Files, Sandbox } from '../support/sandbox.js';
import { answer, expectResult } from '../support/workflows.js';

const LONG = { timeout: 180_000 };
const sum = (body: string) => `export const sum = (a, b) => ${body};\n`;
const PROJECT = {
  'package.json': JSON.stringify({ scripts: { test: 'node check.mjs' } }),
  'check.mjs':
    "import { sum } from './sum.mjs';\nif (sum(1, 2) !== 3) throw new Error('wrong');\nconsole.log('green');\n",
  'sum.mjs': sum('a - b'),
};

const write = (content: string, file_path = 'sum.mjs') => [
  { tool: 'Read', input: { file_path } },
  { tool: 'Write', input: { file_path, content } },
];
const json = (input: object) => ({ tool: 'StructuredOutput', input });
const REVIEWED = json({ findings: 'Sound.', verdict: 'pass', commit_message: 'Make sum add\n\nIt subtracted.' });
const readPatch = (prompt: string) => ({ tool: 'Read', input: { file_path: /\/\S+\.patch/.exec(prompt)?.[0] } });

/** `turns` has, by the first words of a prompt, what the model does in that turn. */
async function setUp(turns: Record<string, (prompt: string, raw: string) => Reply[]>) {
  const box = new Sandbox({ '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n' });
  const model = await startModelServer(({ prompt, toolResults, raw }) => {
    const turn = Object.entries(turns).find(([start]) => prompt.trim().startsWith(start))?.[1];
    return turn ? (turn(prompt, raw)[toolResults.length] ?? 'Done.') : { status: 400 };
  });
  useAgentClis(box, model);
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: box.project, env: box.env, encoding: 'utf8' }).trim();
  const commit = (files: Files) => {
    box.write(files);
    git('add', '--all');
    git('commit', '--message=Edit');
  };
  git('init', '--initial-branch=main');
  commit(PROJECT);
  const lastOf = (start: string) => model.requests.findLast(({ prompt }) => prompt.trim().startsWith(start));
  return { box, git, commit, lastOf };
}

function asked(exit: Exit) {
  expect(exit.code, exit.stderr).toBe(2);
  return exit.json;
}

const IMPLEMENT = {
  'Plan a change': () => ['Use + in sum.mjs.'],
  'Carry out': () => [...write(sum('a + b')), { tool: 'Bash', input: { command: 'npm test' } }],
  'Review a change': (prompt: string) => [readPatch(prompt), REVIEWED],
};

async function untilDiffAsk(box: Sandbox, args: string[] = []) {
  const plan = asked(await box.ray(['builtin:implement', '--on-ask=pause', '--input', 'Make sum add', ...args]));
  expect(plan.asking.prompt).toMatch(/Use \+ in sum.mjs.*npm test/s);
  return asked(await answer(box, plan, 'go'));
}

test('implement takes a request to a landed commit', LONG, async () => {
  const { box, git, lastOf } = await setUp({
    ...IMPLEMENT,
    'The uncommitted change': () => [...write('sum adds.\n', 'README.md'), 'Use +, and document it.'],
  });
  const first = await untilDiffAsk(box);
  expect(lastOf('Carry out').toolResults.at(-1)).toContain('green');
  const second = asked(await answer(box, first, 'revise', ['--comment', 'Add a README.']));
  expect(lastOf('The uncommitted change').prompt).toContain('<comment>\nAdd a README.\n</comment>');
  const review = lastOf('Review a change');
  expect(review.userTexts).toEqual([expect.stringContaining('Use +, and document it.')]);
  expect(review.toolResults[0]).toMatch(/\+sum adds.*\+export const sum/s);
  for (const { tools } of [review, lastOf('Plan')]) expect(tools).not.toContain('Write');
  expect([box.read('sum.mjs'), git('status', '--porcelain')]).toEqual([PROJECT['sum.mjs'], '']);

  expectResult(await answer(box, second, 'approve'), git('rev-parse', 'main'));
  expect(git('rev-parse', 'main^{tree}')).toBe(second.asking.diff.tree);
  expect(git('log', '--format=%s')).toBe('Make sum add\nEdit');
  expect([box.read('sum.mjs'), box.read('README.md'), git('status', '--porcelain')]).toEqual([
    sum('a + b'),
    'sum adds.\n',
    '',
  ]);
});

test('implement has a landing conflict resolved, tested and approved anew', LONG, async () => {
  const { box, git, commit, lastOf } = await setUp({
    ...IMPLEMENT,
    'The change in this directory': () => write(sum('Number(a) + b')),
  });
  const first = await untilDiffAsk(box);
  commit({ 'sum.mjs': sum('Number(a) - b'), 'other.txt': 'theirs' });
  const second = asked(await answer(box, first, 'approve'));
  expect(lastOf('The change in this directory').toolResults[0]).toContain('<<<<<<<');
  expect(readFileSync(second.asking.diff.path, 'utf8')).not.toContain('other.txt');
  expectResult(await answer(box, second, 'approve'), git('rev-parse', 'main'));
  expect([box.read('sum.mjs'), box.read('other.txt')]).toEqual([sum('Number(a) + b'), 'theirs']);
});

test('implement pushes its branch and opens a pull request', LONG, async () => {
  const { box, git } = await setUp(IMPLEMENT);
  // A stand-in for gh, which would need GitHub.
  const gh = '../agent-clis/gh';
  box.write({
    [gh]: '#!/bin/sh\n[ "$2" = list ] || { printf "%s\\n" "$@" "$(cat)" > "$HOME/gh.log"; echo the-address; }',
  });
  chmodSync(box.path(gh), 0o755);
  git('init', '--bare', '--initial-branch=main', '../origin.git');
  git('remote', 'add', 'origin', box.path('../origin.git'));
  const shown = await untilDiffAsk(box, ['--var', 'finish=pr', '--workflow-id', 'r']);
  expectResult(await answer(box, shown, 'approve'), 'the-address');
  expect(git('-C', '../origin.git', 'rev-parse', 'ray/r^{tree}')).toBe(shown.asking.diff.tree);
  expect(box.read('../home/gh.log')).toBe(
    'pr\ncreate\n--head=ray/r\n--base=main\n--title=Make sum add\n--body-file=-\nIt subtracted.\n',
  );
  expect(git('log', '--format=%s', 'main')).toBe('Edit');
});

test('resolve-conflicts lands a merge commit', LONG, async () => {
  const { box, git, commit } = await setUp({ 'This directory holds': () => write(sum('Number(a) + b')) });
  git('branch', 'topic');
  commit({ 'sum.mjs': sum('a + b') });
  git('switch', '--quiet', 'topic');
  commit({ 'sum.mjs': sum('Number(a) - b') });
  const parents = git('rev-parse', 'topic', 'main');
  const shown = asked(await box.ray(['builtin:resolve-conflicts', '--on-ask=pause']));
  expectResult(await answer(box, shown, 'approve'), git('rev-parse', 'topic'));
  expect([git('rev-parse', 'topic^@'), box.read('sum.mjs')]).toEqual([parents, sum('Number(a) + b')]);
});

test('review reads commits and uncommitted files, and changes nothing', LONG, async () => {
  const finding = { file: 'sum.mjs', line: 1, title: 'Multiplies', detail: 'sum(1, 2) is 2.', severity: 'high' };
  const { box, git, commit, lastOf } = await setUp({
    'Review a change': (prompt) => [readPatch(prompt), json({ findings: [finding] })],
    'Three reviewers': () => [json({ findings: [finding] })],
  });
  expect((await box.ray(['builtin:review'])).stdout).toMatch(/^Nothing differs from main/);
  git('switch', '--quiet', '--create', 'topic');
  commit({ 'sum.mjs': sum('a * b') });
  box.write({ 'new.txt': 'untracked\n' });
  const exit = await box.ray(['builtin:review', '--var', 'format=json']);
  expect(exit.json, exit.stderr).toEqual({ base: 'main', findings: [finding] });
  expect(lastOf('Review a change').toolResults[0]).toMatch(/\+untracked.*a \* b/s);
  expect(git('status', '--porcelain')).toBe('?? new.txt');
});

test('best-of ranks the attempt that passes first, and lands the pick alone', LONG, async () => {
  // Claude Code names its directory to the model.
  const { box, git } = await setUp({
    'Make this change': (_prompt, raw) => {
      const body = raw.includes('main_try2') ? 'a + b' : 'a * b';
      return [...write(sum(body)), json({ approach: body, commit_message: `Use ${body}` })];
    },
  });
  const args = ['--on-ask=pause', '--input', 'Make sum add', '--var', 'attempts=2'];
  const ranking = asked(await box.ray(['builtin:best-of', ...args]));
  expect(ranking.asking.options).toEqual(['1', '2', 'drop']);
  const shown = asked(await answer(box, ranking, '1'));
  expectResult(await answer(box, shown, 'approve'), git('rev-parse', 'main'));
  expect([git('log', '--format=%s'), box.read('sum.mjs')]).toEqual(['Use a + b\nEdit', sum('a + b')]);
});
