import { expect, test } from 'vitest';
import { COST_PER_CALL, inOrder } from '../support/model-server.js';
import { rig, shellCall } from './rig.js';

const allowedTools = ['Bash'];
const calls = (count: number) => expect.closeTo(count * COST_PER_CALL, 8);

test.each(['claude', 'pi'])('%s is stopped at its budget, and another turn carries on', async (name) => {
  const work = { text: 'working', ...shellCall(name, 'echo $((6 * 7))nd') };
  const { model, succeed, fail } = await rig(name, inOrder('hello', work, work, { hang: true }));
  const { checkpoint: from } = await succeed('zero');
  const fault = await fail('one', { from, allowedTools, budgetUsd: 1.5 * COST_PER_CALL, idleMs: 20_000 });
  expect(fault).toMatchObject({ kind: 'budget', costUsd: calls(2), messages: ['working', 'working'] });

  model.script = () => 'whole';
  // A whole reply is taken even though it passes the budget.
  const rest = await succeed('carry on', { from: fault.checkpoint, budgetUsd: 1e-7 });
  expect(rest).toMatchObject({ messages: ['whole'], costUsd: calls(1) });
  expect(model.last.userTexts).toEqual(['zero', 'one', 'carry on']);
  expect(model.last.raw).toContain('42nd');

  await succeed('next', { from: rest.checkpoint });
  expect(model.last.assistantTexts.at(-1)).toBe('whole');
});

test("a sub-agent's calls count, and its reply does not finish the turn", async () => {
  const delegate = { tool: 'Agent', input: { description: 'd', prompt: 'part', subagent_type: 'general-purpose' } };
  const { fail } = await rig('claude', inOrder(delegate, 'my part', shellCall('claude', 'true')));
  const fault = await fail('one', { allowedTools, budgetUsd: 1.5 * COST_PER_CALL });
  expect(fault).toMatchObject({ kind: 'budget', messages: [] });
});

test("the lower of the budget and the user's own flag holds, and no turn starts with nothing left", async () => {
  const { model, fail } = await rig('claude', () => shellCall('claude', 'true'));
  expect((await fail('one', { budgetUsd: 0 })).kind).toBe('budget');
  expect(model.requests).toEqual([]);
  const limits = (budgetUsd: number, own: string) => ({ budgetUsd, options: { args: ['--max-budget-usd', own] } });
  expect(await fail('one', limits(0.001, '0.05'))).toMatchObject({ kind: 'budget', costUsd: calls(1) });
  expect(await fail('one', limits(0.05, '0.001'))).toMatchObject({ kind: 'permanent', costUsd: calls(1) });
});
