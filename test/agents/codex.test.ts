import { expect, test } from 'vitest';
import { resetTime } from '../../src/agents/codex/events.js';
import { contract, toolServerContract } from './contract.js';
import { rig } from './rig.js';

contract('codex');
toolServerContract('codex');

test('a continued turn keeps its effort, sandbox and folders', async () => {
  const { sandbox, model, succeed } = await rig('codex');
  const { checkpoint: from } = await succeed('one', { skipPermissions: true });
  expect(model.last.raw).not.toContain('`sandbox_mode` is `workspace-write`');
  await succeed('two', { from, effort: 'high', folders: [sandbox.home] });
  expect(model.last.body.reasoning.effort).toBe('high');
  expect(model.last.raw).toContain('`sandbox_mode` is `workspace-write`');
  expect(model.last.raw).toContain(`\`${sandbox.home}\``);
});

test('a prompt past its limit, and an id that is not one, are faults', async () => {
  const { model, fail } = await rig('codex');
  expect(await fail('x'.repeat(1_100_000))).toMatchObject({
    kind: 'permanent',
    message: expect.stringMatching('1048576'),
  });
  expect((await fail('one', { from: { backend: 'codex', id: '--last' } })).kind).toBe('conversation-gone');
  expect(model.requests).toEqual([]);
});

test('silence after a 429 is a usage limit, not a timeout', async () => {
  const { replaceCli, fail } = await rig('codex');
  const message = 'Reconnecting... 1/5 (exceeded retry limit, last status: 429 Too Many Requests)';
  replaceCli(`echo '${JSON.stringify({ type: 'error', message })}'; exec sleep 600`);
  expect((await fail('one', { idleMs: 2000 })).kind).toBe('usage-limit');
});

test('the end of a usage limit is read from its prose', () => {
  const now = new Date(2026, 11, 25, 9);
  expect(resetTime('Try again at 12:05 PM.', now)).toBe(new Date(2026, 11, 25, 12, 6).getTime());
  expect(resetTime('or try again at Jan 2nd, 2027 12:05 AM.', now)).toBe(new Date(2027, 0, 2, 0, 6).getTime());
  expect(resetTime('Try again later.', now)).toBeUndefined();
});
