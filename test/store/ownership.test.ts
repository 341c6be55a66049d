import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isOwned, takeOwnership } from '../../src/store/ownership.js';
import { Sandbox } from '../support/sandbox.js';

const owner = (pid: number) => ({ identity: { pid, started: '1', realm: 'here' }, token: `token${pid}` });
const alive = () => 'alive' as const;
const dead = () => 'dead' as const;

test('a live owner keeps the run until it lets go', () => {
  const { project } = new Sandbox();
  const first = takeOwnership(project, owner(1), alive);
  expect(takeOwnership(project, owner(2), alive)).toBeUndefined();
  first.release();
  expect(isOwned(project, alive)).toBe(false);
  expect(takeOwnership(project, owner(2), alive).dead).toEqual([]);
});

test('dead owners and their children are handed on until one taker has dealt with them', () => {
  const { project } = new Sandbox();
  takeOwnership(project, owner(1), dead).recordChild(owner(10).identity);
  takeOwnership(project, owner(2), dead);
  const third = takeOwnership(project, owner(3), dead);
  expect(third.dead).toEqual([
    { ...owner(1), children: [owner(10).identity] },
    { ...owner(2), children: [] },
  ]);
  third.forgetDead();
  third.release();
  expect(takeOwnership(project, owner(4), alive).dead).toEqual([]);
});

test.each([1, 3])('a taker that stalls while %i others take the run does not win too', (others) => {
  const { project } = new Sandbox();
  takeOwnership(project, owner(1), dead);
  const stalling = ({ pid }) => {
    if (pid !== 1) return 'alive' as const;
    for (let count = 0; count < others; count++) takeOwnership(project, owner(2), dead).forgetDead();
    return 'dead' as const;
  };
  expect(takeOwnership(project, owner(3), stalling)).toBeUndefined();
});

test('an owner on another host counts as alive for as long as its heartbeat goes on', () => {
  const box = new Sandbox();
  takeOwnership(box.project, owner(1), dead);
  expect(isOwned(box.project, () => 'unknown')).toBe(true);
  utimesSync(box.path('owners/1'), 1, 1);
  expect(isOwned(box.project, () => 'unknown')).toBe(false);
});
