import fc from 'fast-check';
import { expect, test } from 'vitest';
import { approveAndLand, git, initRepository } from '../support/repository.js';
import { Sandbox } from '../support/sandbox.js';
import { SEED } from '../support/seed.js';
import { answer, expectResult, pause } from '../support/workflows.js';

const RUNS = Array.from({ length: 10 }, (_, n) => `r${n}`);

/** Each run has a line of its own in a file that all change, far enough from the next for git to merge them. */
const sharedFile = (changed: string[]) =>
  RUNS.map((id) => `${id} ${changed.includes(id) ? 'new' : 'old'}\n\n`).join('');

test('of ten runs at once in one checkout, the branch gets exactly the approved changes, one commit each', async () => {
  const [approved] = fc.sample(fc.subarray(RUNS, { minLength: 3, maxLength: 8 }), { seed: SEED, unbiased: true });
  const edit =
    'id=$RAYMOND_WORKFLOW_ID; echo $id > $id.txt; sed "s/$id old/$id new/" shared.txt > new; mv new shared.txt';
  const box = new Sandbox({ ...approveAndLand(edit), 'shared.txt': sharedFile([]) });
  initRepository(box);
  const base = git(box, ['rev-parse', 'main']);
  box.write({ 'mine.txt': 'mine' });

  const asks = await Promise.all(RUNS.map((id) => pause(box, ['--workflow-id', id])));
  expect(asks.map(({ asking }) => asking.diff.files.map(({ path }) => path))).toEqual(
    RUNS.map((id) => [`${id}.txt`, 'shared.txt']),
  );
  expect([git(box, ['rev-parse', 'main']), git(box, ['status', '--porcelain'])]).toEqual([base, '?? mine.txt']);

  const exits = await Promise.all(
    asks.map((ask) => answer(box, ask, approved.includes(ask.run_id) ? 'merge' : 'drop')),
  );
  const log = ['log', '--format=%(trailers:key=Ray-Run,valueonly,separator=) %H', `${base}..main`];
  const landings = git(box, log)
    .split('\n')
    .map((line) => line.split(' '));
  const commits = Object.fromEntries(landings);
  for (const [n, id] of RUNS.entries()) expectResult(exits[n], approved.includes(id) ? commits[id] : 'drop');
  expect(landings.map(([id]) => id).sort()).toEqual(approved);
  for (const [id, commit] of landings) {
    expect(git(box, ['show', '--numstat', '--format=', commit])).toBe(`1\t0\t${id}.txt\n1\t1\tshared.txt`);
  }
  expect(box.read('shared.txt')).toBe(sharedFile(approved));
  expect(RUNS.filter((id) => box.exists(`${id}.txt`))).toEqual(approved);
  expect(git(box, ['status', '--porcelain', '--branch'])).toBe('## main\n?? mine.txt');
  expect(git(box, ['fsck', '--strict', '--no-dangling'])).toBe('');
});
