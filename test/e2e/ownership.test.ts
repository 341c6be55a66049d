import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rayBin, Sandbox } from '../support/sandbox.js';
import {
  answer,
  expectError,
  expectResult,
  isAlive,
  logged,
  oneAsk,
  pause,
  ran,
  TWO_ASKS,
  waitFor,
} from '../support/workflows.js';

const journalOf = (box: Sandbox, runId: string) => join(box.home, '.local/state/raymond/runs', runId, 'journal.jsonl');

/** The second state starts a grandchild in a session of its own, and waits for the file `go`. */
const STUCK = {
  'w/1_A.sh': logged('a', 'text'),
  'w/2_B.sh': `[ -e go ] || { (setsid sleep 600 & echo $! > pid.new; mv pid.new pid); sleep 600; }\n${logged('b', 'done')}`,
};

async function startStuck(box: Sandbox, args: string[] = []) {
  const started = box.startRay(['w', '--workflow-id', 'r', ...args]);
  await expect.poll(() => box.exists('pid')).toBe(true);
  return started;
}

describe('one owner', () => {
  test('twenty processes answer one ask at once, and the next state runs once', async () => {
    const box = new Sandbox(TWO_ASKS);
    const shown = await pause(box);
    const exits = await Promise.all(
      Array.from({ length: 20 }, (_, index) => answer(box, shown, `answer ${index % 10}`)),
    );
    const winners = exits.flatMap((exit, index) => (exit.code === 2 ? [`answer ${index % 10}`] : []));
    expect(winners).toEqual([box.read('first'), box.read('first')]);
    expect(exits.filter((exit) => exit.code === 1 && exit.stderr.includes('different answer'))).toHaveLength(18);
    expect(ran(box)).toEqual(['start', 'mid']);
    expect((await box.ray(['asks', '--json'])).json).toMatchObject([{ prompt: 'Second?' }]);
  });

  test('an answer is handed to a live owner, and both processes report the end', async () => {
    const box = new Sandbox({
      ...oneAsk(),
      'w/START.sh': 'echo \'<fork next="ASK">SLOW</fork>\'',
      'w/ASK.sh': 'echo \'<ask next="END">Go?</ask>\'',
      'w/SLOW.sh': waitFor('go') + logged('slow', '<result></result>'),
    });
    const owner = box.startRay(['w', '--on-ask=pause', '--workflow-id', 'r']);
    await expect.poll(owner.stderr).toContain('ASK.sh: ask');
    const [asking] = (await box.ray(['asks', '--json'])).json;
    const answering = answer(box, { run_id: 'r', asking }, 'yes');
    await expect.poll(() => ran(box)).toEqual(['end']);
    box.write({ go: '' });
    for (const exit of [await answering, await owner.exit]) expectResult(exit, '[yes]');
    expect(ran(box)).toEqual(['end', 'slow']);
  });
});

describe('processes', () => {
  test.each(['SIGINT', 'SIGTERM'] as const)('%s ends them and keeps the run', async (signal) => {
    const box = new Sandbox(STUCK);
    const { child, exit } = await startStuck(box);
    child.kill(signal);
    expectError(await exit, 'ray --resume r');
    expect(isAlive(box.read('pid'))).toBe(false);
    box.write({ go: '' });
    expectResult(await box.ray(['--resume', 'r']), 'done');
    expect(ran(box)).toEqual(['a', 'b']);
  });

  test('what a killed ray left is ended by the next resume', async () => {
    const box = new Sandbox(STUCK);
    const { child, exit } = await startStuck(box);
    child.kill('SIGKILL');
    await exit;
    expect(isAlive(box.read('pid'))).toBe(true);
    expect((await box.ray(['--recover'])).stdout).toBe('r\n');
    expect((await box.ray(['--status', 'r'])).stdout).toContain('interrupted');
    box.write({ go: '' });
    expectResult(await box.ray(['--resume', 'r']), 'done');
    expect(isAlive(box.read('pid'))).toBe(false);
    expect((await box.ray(['--recover'])).stdout).toBe('');
  });

  test('a timeout ends a grandchild too', async () => {
    const box = new Sandbox(STUCK);
    expectError(await (await startStuck(box, ['--timeout', '3'])).exit, '2_B.sh: the script timed out');
    expect(isAlive(box.read('pid'))).toBe(false);
  });

  test('nothing stays running during a pause', async () => {
    const box = new Sandbox({
      ...oneAsk(),
      'w/START.sh': 'sleep 600 &\necho $! > pid\necho \'<ask next="END">Go?</ask>\'',
    });
    await pause(box);
    expect(isAlive(box.read('pid'))).toBe(false);
  });
});

describe('the disk', () => {
  test('an answer that cannot be written is an error, and its ask stays open', async () => {
    const box = new Sandbox(oneAsk());
    const shown = await pause(box);
    const before = readFileSync(journalOf(box, shown.run_id));
    // A limit on file size fails a write in the middle, as a full disk does.
    const limited = `trap '' XFSZ; ulimit -f ${Math.ceil(before.length / 1024) + 1}; exec "$@"`;
    const args = [process.execPath, rayBin, '--resume', shown.run_id, '--input', 'x'.repeat(4000)];
    expectError(
      await box.start('bash', ['-c', limited, '-', ...args]).exit,
      /cannot write .*journal\.jsonl.*Free some space/,
    );
    expect(readFileSync(journalOf(box, shown.run_id))).toEqual(before);
    expect(ran(box)).toEqual(['start']);
    expectResult(await answer(box, shown, 'yes'), '[yes]');
  });

  test('a finished step stands though its output cannot be kept, and gc needs no free space', async () => {
    const box = new Sandbox({ 'w/START.sh': 'head -c 600000 /dev/zero; echo "<result>paid</result>"' });
    const within = (kib: number, ...args: string[]) =>
      box.start('bash', ['-c', `trap '' XFSZ; ulimit -f ${kib}; exec "$@"`, '-', process.execPath, rayBin, ...args])
        .exit;
    expectResult(await within(100, 'w', '--workflow-id', 'r'), 'paid');
    expect((await within(0, 'gc')).stdout).toBe('r\n');
  });

  test('a torn line is dropped; damage is reported, left alone, and hides no other run', async () => {
    const box = new Sandbox(oneAsk());
    const [torn, damaged] = [await pause(box), await pause(box)];
    appendFileSync(journalOf(box, torn.run_id), '{"seq":5,"type":"ask_answ');
    const text = readFileSync(journalOf(box, damaged.run_id), 'utf8').replace('"prompt":"Go?"', '"prompt":"No?"');
    writeFileSync(journalOf(box, damaged.run_id), text);
    expectError(await answer(box, damaged, 'yes'), `${journalOf(box, damaged.run_id)}:3: the journal is damaged`);
    expect(await box.ray(['--list'])).toMatchObject({
      code: 0,
      stdout: `${torn.run_id}\n`,
      stderr: expect.stringContaining(damaged.run_id),
    });
    expectResult(await answer(box, torn, 'yes'), '[yes]');
    expect((await box.ray(['gc'])).stdout).toBe(`${torn.run_id}\n`);
    expect(readFileSync(journalOf(box, damaged.run_id), 'utf8')).toBe(text);
    expect((await box.ray(['gc', damaged.run_id])).stdout).toBe(`${damaged.run_id}\n`);
  });

  test('a run is private to the user', async () => {
    const box = new Sandbox(oneAsk());
    const journal = journalOf(box, (await pause(box)).run_id);
    expect([journal, join(journal, '..')].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  });
});
