import { renameSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { approveAndLand, git, initRepository } from '../support/repository.js';
import { answer, pause } from '../support/workflows.js';
import { Cluster, temporal } from './rig.js';

describe.skipIf(!temporal)('with a workspace', () => {
  test('two workers with separate clones carry one run', async () => {
    const cluster = new Cluster();
    onTestFinished(() => cluster.stop());
    const box = cluster.sandbox({
      ...approveAndLand(''),
      'w/1_EDIT.sh': '# ray: next: WAIT\necho "$WORKER" >> log.txt; git add log.txt; git commit -qm own',
      'w/WAIT.md': '---\nask: true\nnext: MORE\n---\nGo on?',
      'w/MORE.sh': '# ray: next: 2_ASK\necho "$WORKER" >> log.txt',
    });
    initRepository(box);
    git(box, ['clone', '--quiet', '--no-local', '-c', 'user.name=B', '-c', 'user.email=b@example.com', '.', '../b']);
    const flags = ['--lost-after', '4'];
    const a = await cluster.worker('a', flags);
    const waiting = await pause(box);
    await a.stop();

    // Each worker has its clone at the project's path.
    renameSync(box.project, box.path('../a'));
    renameSync(box.path('../b'), box.project);
    await cluster.worker('b', flags);
    const shown = (await answer(box, waiting, 'yes')).json;
    const landed = await answer(box, shown, 'merge');
    expect(landed.stdout.trim(), landed.stderr).toBe(git(box, ['rev-parse', 'main']));
    expect([box.read('log.txt'), git(box, ['rev-list', '--count', 'main'], '../a')]).toEqual(['a\nb\n', '1']);
  });
});
