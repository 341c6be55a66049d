import { expect, test } from 'vitest';
import { rig } from './rig.js';

const using = (command: unknown) => ({ options: { command } });

test('a list is run as it stands, and a string by the shell', async () => {
  const { succeed } = await rig('command');
  const prompt = 'é'.repeat(300_000);
  expect(await succeed(prompt, using(['cat']))).toEqual({ ok: true, text: prompt, messages: [prompt] });
  expect((await succeed('', using(['echo', '$HOME; ls', 7]))).text).toBe('$HOME; ls 7\n');
  const shell = { ...using('tr a-z A-Z; echo " $RAYMOND_MODEL $RAYMOND_EFFORT"'), model: 'm', effort: 'low' };
  expect((await succeed('hi', shell)).text).toBe('HI m low\n');
});

test.each([
  ['echo broken >&2; exit 1', 'permanent', 'code 1:\nbroken'],
  ['exit 75', 'transient', 'code 75'],
  [['no-such-program'], 'permanent', 'no-such-program was not found'],
  [['yes'], 'permanent', '16 MiB'],
  [undefined, 'permanent', 'needs a program'],
  [[], 'permanent', 'needs a program'],
  [{ run: 'x' }, 'permanent', 'must be a list'],
])('the command %j fails', async (command, kind, message) => {
  const { fail } = await rig('command');
  expect(await fail('hi', using(command))).toEqual({ kind, message: expect.stringContaining(message) });
});

test('a reply of exactly 16 MiB is taken', async () => {
  const { succeed } = await rig('command');
  expect((await succeed('', using('yes | head -c 16777216'))).text.length).toBe(16 * 1024 * 1024);
});

test('a silent command times out, and an abort interrupts', async () => {
  const { fail } = await rig('command');
  expect((await fail('', { ...using('sleep 600'), idleMs: 50 })).kind).toBe('timeout');
  expect((await fail('', { ...using('sleep 600'), signal: AbortSignal.abort() })).kind).toBe('interrupted');
});
