import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approveAndLand, commitAll, git, initRepository } from '../support/repository.js';
import { answer, expectError, expectResult, pause } from '../support/workflows.js';
import { onBothEngines } from './engines.js';

const md = (settings, body = 'x') => `---\n${settings}\n---\n${body}`;
const pathOf = async (box, runId) => (await box.ray(['workspace', 'path', runId])).stdout.trim();
const commits = (box) => Number(git(box, ['rev-list', '--count', 'main']));

onBothEngines((engine) => {
  function repository(files) {
    const box = engine.sandbox({ 'a.txt': 'one\n', ...files });
    initRepository(box);
    return box;
  }

  test('the change that was shown lands once, and the checkout is untouched until then', async () => {
    const box = repository(approveAndLand('echo two >> a.txt; git commit -qam own; echo new > "b é.txt"'));
    box.write({ 'mine.txt': 'mine' });
    const shown = await pause(box);
    const { diff } = shown.asking;
    expect(diff.files).toEqual([
      { path: 'a.txt', status: 'modified', additions: 1, deletions: 0 },
      { path: 'b é.txt', status: 'added', additions: 1, deletions: 0 },
    ]);
    expect(readFileSync(diff.path, 'utf8')).toContain('+two');
    expect((await box.ray(['workspace', 'diff', shown.run_id, '1'])).stdout).toBe(readFileSync(diff.path, 'utf8'));
    expect(git(box, ['status', '--porcelain'])).toBe('?? mine.txt');
    expectError(await box.ray(['workspace', 'land', shown.run_id]), /did not get its first option/);

    expectResult(await answer(box, shown, 'merge'), git(box, ['rev-parse', 'main']));
    expect(git(box, ['rev-parse', 'main^{tree}', 'main^'])).toBe(`${diff.tree}\n${diff.base}`);
    expect(git(box, ['log', '-1', '--format=%an%n%B'])).toMatch(
      new RegExp(`^Test User\nThe change\n\nRay-Run: ${shown.run_id}\nRay-Change: \\w+\nApproved-by: `),
    );
    expect([box.read('a.txt'), git(box, ['status', '--porcelain'])]).toEqual(['one\ntwo\n', '?? mine.txt']);
    await box.ray(['workspace', 'land', shown.run_id]);
    expect(commits(box)).toBe(2);

    const path = await pathOf(box, shown.run_id);
    expect((await box.ray(['gc', shown.run_id])).stdout).toContain(shown.run_id);
    expect([existsSync(path), git(box, ['for-each-ref', '--format=%(refname)'])]).toEqual([false, 'refs/heads/main']);
  });

  test('an edit during the pause refuses the answer, and a new ask shows it', async () => {
    const box = repository(approveAndLand('echo two >> a.txt'));
    const first = await pause(box);
    writeFileSync(join(await pathOf(box, first.run_id), 'late.txt'), 'late\n');
    const second = (await answer(box, first, 'merge')).json;
    expect(second.error).toMatch(/the files changed/);
    expect(second.asking.diff.files.map(({ path }) => path)).toEqual(['a.txt', 'late.txt']);
    expect((await answer(box, first, 'merge')).json.asking.ask_id).toBe(second.asking.ask_id);
    expect(commits(box)).toBe(1);
    expect((await answer(box, second, 'merge')).code).toBe(0);
    expect(box.read('late.txt')).toBe('late\n');
  });

  test.each([
    ['merge', 'echo after >> a.txt', /not the one that .* showed. These differ: a.txt/],
    ['drop', 'true', /did not get its first option/],
  ])('after %s and "%s" nothing lands, and gc keeps the work', async (option, script, message) => {
    const box = repository({
      ...approveAndLand('echo two >> a.txt'),
      'w/2_ASK.md': md('ask: { options: [merge, drop], diff: true }\nnext: MORE'),
      'w/MORE.sh': `# ray: next: 3_LAND\n${script}`,
    });
    const shown = await pause(box);
    expectError(await answer(box, shown, option), message);
    expect(commits(box)).toBe(1);
    expectError(await box.ray(['gc', shown.run_id]), /has not landed.*--unlanded/);
    expect((await box.ray(['gc', shown.run_id, '--unlanded'])).code).toBe(0);
  });

  test('a conflict goes to on_error with markers, and needs a new approval', async () => {
    const box = repository({
      ...approveAndLand('echo ours > a.txt', 'land: true\nnext: result\non_error: RESOLVE'),
      'w/RESOLVE.sh':
        '# ray: next: 2_ASK\ngrep -q "^<<<<<<<" a.txt && [[ $RAYMOND_INPUT == *a.txt* ]] && echo both > a.txt',
    });
    const first = await pause(box);
    box.write({ 'a.txt': 'theirs\n', 'other.txt': 'x' });
    commitAll(box, 'Theirs');
    const second = (await answer(box, first, 'merge')).json;
    expect(second.asking.diff).toMatchObject({ base: git(box, ['rev-parse', 'main']), files: [{ path: 'a.txt' }] });
    expect(box.read('a.txt')).toBe('theirs\n');
    expect((await answer(box, second, 'merge')).code).toBe(0);
    expect([box.read('a.txt'), box.read('other.txt'), commits(box)]).toEqual(['both\n', 'x', 3]);
  });

  test('uncommitted work and a failing hook stop a landing, which a resume finishes', async () => {
    const box = repository(approveAndLand('echo two >> a.txt'));
    const shown = await pause(box);
    box.write({ 'a.txt': 'mine\n', '.git/hooks/pre-commit': '#!/bin/sh\necho not today; exit 1\n' });
    chmodSync(box.path('.git/hooks/pre-commit'), 0o755);
    expectError(await answer(box, shown, 'merge'), /not today/);
    box.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho sneaked >> a.txt; git add a.txt\n' });
    expectError(await box.ray(['--resume', shown.run_id]), /a commit hook changed a.txt/);
    rmSync(box.path('.git/hooks/pre-commit'));
    expectError(await box.ray(['--resume', shown.run_id]), /cannot be updated[\s\S]*a.txt/);
    expect([box.read('a.txt'), commits(box)]).toEqual(['mine\n', 1]);
    git(box, ['checkout', 'a.txt']);
    expect((await box.ray(['--resume', shown.run_id])).code).toBe(0);
    expect(box.read('a.txt')).toBe('one\ntwo\n');
  });

  test('workers edit in their own worktrees, and a merge takes one or all', async () => {
    const fork = (name) => `<fork workspace="own" input="${name}" next="JOIN">WORK</fork>`;
    const box = repository({
      'w/workflow.yaml': 'id: w\nworkspace: worktree\n',
      'w/START.sh': `echo parent > p.txt; echo '${fork('x')}${fork('y')}'`,
      'w/WORK.sh': '# ray: next: result\ncp p.txt "$RAYMOND_INPUT.txt"; echo "$RAYMOND_AGENT_ID"',
      'w/JOIN.sh': 'echo "<join>PICK</join>"',
      'w/PICK.md': md('ask: true\nnext: ONE', '{{input}}'),
      'w/ONE.md': md('merge: "{{input}}"\nnext: LOOK'),
      'w/LOOK.sh': '# ray: {next: ALL, save_as: seen}\necho *.txt',
      'w/ALL.md': md('merge: all\nnext: LAND'),
      'w/LAND.md': md('land: branch\nnext: result', '{{vars.seen}}'),
    });
    const shown = await pause(box);
    const commit = (await answer(box, shown, JSON.parse(shown.asking.prompt)[1].result)).stdout.trim();
    expect(git(box, ['rev-parse', `ray/${shown.run_id}`])).toBe(commit);
    expect(git(box, ['show', '--name-only', '--format=%s', commit])).toBe('a.txt p.txt y.txt\n\np.txt\nx.txt\ny.txt');
    expect(commits(box)).toBe(1);
  });

  test('a merged branch becomes a parent of the landing', async () => {
    const box = repository({
      ...approveAndLand('true'),
      'w/1_EDIT.sh': '# ray: next: MERGE\ntrue',
      'w/MERGE.md': md('merge: { branch: other }\nnext: 2_ASK'),
    });
    git(box, ['switch', '-qc', 'other']);
    box.write({ 'o.txt': 'o' });
    commitAll(box, 'Other');
    git(box, ['switch', '-q', 'main']);
    expect((await answer(box, await pause(box), 'merge')).code).toBe(0);
    expect([git(box, ['rev-parse', 'main^2']), box.read('o.txt')]).toEqual([git(box, ['rev-parse', 'other']), 'o']);
  });

  test('a rewind has the files and task folder of that point, and a deleted worktree comes back', async () => {
    const step = (n) => `echo ${n} >> a.txt; echo ${n} >> "$RAYMOND_TASK_FOLDER/notes"`;
    const box = repository({
      '.gitignore': '.env\nbuilt\n',
      '.env': 'env',
      'w/workflow.yaml': 'id: w\nworkspace: { copy: [.env], setup: cp .env built }\n',
      'w/1_A.sh': step(1),
      'w/2_B.sh': step(2),
      'w/3_ASK.md': md('ask: true'),
      'w/4_END.sh': '# ray: next: result\necho $(cat a.txt "$RAYMOND_TASK_FOLDER/notes" built)',
    });
    const old = await pause(box);
    const runId = (await box.ray(['rewind', old.run_id, '2_B'])).stdout.trim();
    const again = (await box.ray(['--resume', runId])).json;
    expectResult(await answer(box, again, 'go'), 'one 1 2 1 2 env');
    rmSync(await pathOf(box, old.run_id), { recursive: true });
    expectResult(await answer(box, old, 'go'), 'one 1 2 1 2 env');
  });
});
