import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { flow, GATED, linesOf } from '../server/support.js';
import { startDaemon } from '../support/daemon.js';
import { Sandbox } from '../support/sandbox.js';
import { onBothEngines } from './engines.js';

const LATE = { 'LATE.sh': 'echo "<result>late</result>"' };
const TIMED = {
  ...flow('deadline', { '1_A.sh': `echo '<ask next="LATE" timeout="1s" timeout_next="LATE">Go?</ask>'`, ...LATE }),
  ...flow('wait', { '1_A.sh': '# ray: wait: 3s\necho "$RAYMOND_WORKFLOW_ID" >> ran; echo late' }),
  ...flow('retry', {
    '1_A.sh': '# ray: retries: 1\n# ray: retry_delay: 3s\n[ -e tried ] || { touch tried; exit 1; }; echo late',
  }),
  ...flow('event', { '1_A.sh': '# ray: wait: {event: ci, timeout: 3s, timeout_next: LATE}\n:', ...LATE }),
};

onBothEngines((engine) => {
  test("the daemon fires the timers of a terminal's runs, whether that is still there or not", async () => {
    const box = await engine.isolate(new Sandbox(TIMED));
    const daemon = await startDaemon(box);
    const run = (name: string, id = name) => box.startRay([`flows/${name}`, '--workflow-id', id, '--on-ask=pause']);
    const stay = run('wait', 'owned');
    run('deadline');
    const left = ['wait', 'retry', 'event'].map(async (name) => {
      const { child } = run(name);
      const journal = join(engine.runFolder(box, name), 'journal.jsonl');
      await expect.poll(() => readFileSync(journal, 'utf8')).toMatch(/step_waiting|retryAt/);
      child.kill('SIGINT');
    });
    await Promise.all(left);
    for (const id of ['deadline', 'wait', 'retry', 'event'])
      expect((await daemon.until(id, 'completed')).result).toBe('late');
    expect((await stay.exit).code).toBe(0);
    expect(linesOf(box, 'ran').sort()).toEqual(['owned', 'wait']);
  });
});

test("the daemon leaves alone a terminal's run that was interrupted in a step, and one that is paused", async () => {
  const box = new Sandbox({ ...TIMED, ...GATED });
  const cut = box.startRay(['flows/gated', '--workflow-id', 'cut', '--on-ask=pause']);
  await expect.poll(() => linesOf(box, 'began.txt')).toHaveLength(1);
  cut.child.kill('SIGINT');
  await cut.exit;
  for (const id of ['paused', 'due']) await box.ray(['flows/deadline', '--workflow-id', id, '--on-ask=pause']);
  await box.ray(['pause', 'paused']);
  const daemon = await startDaemon(box);
  await daemon.until('due', 'completed');
  expect((await daemon.get('/runs/paused')).body).toMatchObject({ status: 'asking', paused: true });
  expect((await daemon.get('/runs/cut/history')).body.at(-1).outcome).toBe('interrupted');
});
