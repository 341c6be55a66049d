import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configSchema } from '../../../src/runner/config/schema.js';
import { routinesFor } from '../../../src/runner/skills/routines.js';
import { nextCron, nextFiring } from '../../../src/skills/routines/due-times.js';
import { wallClock } from '../../../src/skills/routines/facts.js';
import { Scheduler } from '../../../src/skills/routines/scheduler.js';
import { defaultRoutineSettings } from '../../../src/skills/routines/settings.js';
import { SEED } from '../../support/seed.js';
import { Bench } from './bench.js';

const HOUR = 3_600_000;
const NEW_YORK = { timeZone: 'America/New_York', tickMs: HOUR };

test('a cron time that the clocks skip fires once, after the gap, and a restart does not repeat it', async () => {
  const bench = new Bench('2027-03-13T00:00Z', NEW_YORK);
  bench.add('nightly', 'cron: 30 2 * * *\ncronOnly: true');
  await bench.runUntil('2027-03-14T07:00Z');
  bench.restart();
  await bench.runUntil('2027-03-14T07:30Z');
  bench.restart();
  await bench.runUntil('2027-03-15T12:00Z');
  expect(bench.times()).toEqual(['03-13T07:30', '03-14T07:00', '03-15T06:30']);
});

test.each(['30 1 * * *', '30 1,23 6-8 * *'])(
  '%s fires once in the hour that the clocks repeat, across a restart',
  async (line) => {
    const bench = new Bench('2027-11-07T04:00Z', NEW_YORK);
    bench.add('nightly', `cron: ${line}\ncronOnly: true`);
    await bench.runUntil('2027-11-07T05:45Z');
    bench.restart('2027-11-07T06:10Z');
    await bench.runUntil('2027-11-08T03:00Z');
    expect(bench.times()).toEqual(['11-07T05:30']);
    expect(bench.runs[0].labels).toEqual({ routine: 'nightly', trigger: 'cron' });
    expect(bench.runs[0].input).not.toContain('<result>');
  },
);

test('a daily cron line has one time on each day around the clock changes of any zone', () => {
  const zones = fc.constantFrom('America/New_York', 'Europe/London', 'Australia/Lord_Howe', 'Asia/Kathmandu');
  const starts = fc.constantFrom('2027-03-12', '2027-03-26', '2027-04-01', '2027-10-01', '2027-10-29', '2027-11-05');
  const property = fc.property(zones, starts, fc.nat(3), fc.nat(59), (zone, start, hour, minute) => {
    let at = Date.parse(start);
    const days = Array.from({ length: 5 }, () => {
      at = nextCron(`${minute} ${hour} * * *`, at, zone);
      return Date.parse(wallClock(at, zone).day) / (24 * HOUR);
    });
    expect(days.map((day) => day - days[0])).toEqual([0, 1, 2, 3, 4]);
  });
  fc.assert(property, { seed: SEED, numRuns: 60 });
});

test('a missed time is made up for once within the hour, and logged after that', async () => {
  const bench = new Bench('2027-01-04T09:05Z', { tickMs: HOUR });
  bench.add('morning', 'cron: 0,10 9 * * *\ncronOnly: true');
  await bench.runUntil('2027-01-04T09:06Z');
  bench.restart('2027-01-05T09:40Z');
  await bench.runUntil('2027-01-05T12:00Z');
  bench.restart('2027-01-06T11:00Z');
  await bench.runUntil('2027-01-06T13:00Z');
  expect(bench.times()).toEqual(['01-05T09:40']);
  expect(bench.logs.filter((line) => line.includes('passed over an hour ago'))).toHaveLength(1);
});

test('a clock that is set back repeats nothing, and one that was years ahead stops nothing', async () => {
  const bench = new Bench('2027-01-04T08:00Z', { tickMs: HOUR });
  bench.add('morning', 'cron: 0 9 * * *\ncronOnly: true');
  await bench.runUntil('2027-01-04T09:30Z');
  bench.restart('2027-01-04T08:30Z');
  await bench.runUntil('2027-01-04T10:00Z');
  bench.restart('2031-01-01T00:00Z');
  await bench.runUntil('2031-01-01T01:00Z');
  bench.restart('2027-01-05T08:00Z');
  await bench.runUntil('2027-01-05T10:00Z');
  expect(bench.times()).toEqual(['01-04T09:00', '01-05T09:00']);
});

test('of two daemons on one library, one fires', async () => {
  const bench = new Bench();
  bench.add('often', 'cooldown: 0');
  const both = [bench.scheduler, new Scheduler(bench.context)];
  bench.now += 60_000;
  for (const scheduler of both) scheduler.wake();
  for (const scheduler of both) await scheduler.settled();
  expect(bench.runs).toHaveLength(1);
});

test('the tick keeps the cooldown across a restart, keeps to the window, and offers silence', async () => {
  const bench = new Bench('2027-01-04T05:00Z', {
    tickMs: HOUR / 2,
    timeZone: 'Europe/Paris',
    facts: { place: 'Lyon' },
  });
  bench.add('traffic', 'cooldown: 90\nwindow: Commute\ncontext: time, place');
  await bench.runUntil('2027-01-04T06:30Z');
  bench.restart();
  await bench.runUntil('2027-01-04T23:00Z');
  expect(bench.times()).toEqual(['01-04T06:00', '01-04T07:30', '01-04T15:00', '01-04T16:30']);
  expect(bench.runs[0].labels.silent).toBe('allowed');
  expect(bench.runs[0].input).toMatch(/^Facts about now:\n- time: morning\n- place: Lyon\n\n.*<result><\/result>/);
});

test('the next firing of a window that passes midnight, on the night of a clock change', () => {
  const settings = { ...defaultRoutineSettings(), ...NEW_YORK, tickMs: 60_000 };
  const next = (span: string, now: string) => {
    const routine = { cooldownMs: HOUR, cronOnly: false, window: 'late' };
    return new Date(nextFiring(routine, {}, Date.parse(now), { ...settings, windows: new Map([['late', [span]]]) }));
  };
  expect(next('22-4', '2027-03-14T06:00Z')).toEqual(new Date('2027-03-14T06:00Z'));
  expect(next('22-3', '2027-03-14T07:00Z')).toEqual(new Date('2027-03-15T02:00Z'));
  expect(next('02:30-04:00', '2027-03-14T05:00Z')).toEqual(new Date('2027-03-14T07:00Z'));
});

test('a bad cron line costs only the timer, and is logged once', async () => {
  const bench = new Bench();
  bench.add('typo', 'cron: 61 * * * *');
  await bench.runUntil('2027-01-04T12:05Z');
  expect(bench.times()).toEqual(['01-04T12:01']);
  expect(bench.logs.filter((line) => /SKILL.md: cron cannot be read: .*61/.test(line))).toHaveLength(1);
});

test('a routine that is not enabled, disabled or inert stands down, and Run now skips only the switch', async () => {
  const bench = new Bench();
  bench.add('appeared', 'cooldown: 1m', { enable: false });
  bench.add('keyed', 'cooldown: 1m\nrequiresKey: NEWS_KEY');
  bench.add('off', 'cooldown: 1m');
  bench.context.library.setEnabled('off', false);
  await bench.runUntil('2027-01-04T12:05Z');
  expect(bench.runs).toEqual([]);
  expect(bench.logs.sort()).toEqual([
    expect.stringMatching(/keyed stands down \(tick\). It is inert.*NEWS_KEY/),
    'routine off stands down (tick). It is disabled.',
  ]);
  expect(await bench.runNow('keyed')).toEqual({ reason: expect.stringContaining('inert') });
  expect([await bench.runNow('off'), await bench.runNow('off')]).toEqual([{ runId: 'run-1' }, { runId: 'run-2' }]);
  expect(bench.runs[0].labels).toEqual({ routine: 'off', trigger: 'manual' });
});

test('nothing fires while the last run goes on, not even a double click', async () => {
  const bench = new Bench();
  bench.add('slow', 'cooldown: 1m');
  bench.next.finished = false;
  await Promise.all([bench.runNow('slow'), bench.runNow('slow')]);
  await bench.runUntil('2027-01-04T12:05Z');
  expect(bench.logs.at(-1)).toContain('run-1, has not ended');
  bench.runs[0].finished = true;
  await bench.runUntil('2027-01-04T12:06Z');
  expect(bench.times()).toEqual(['01-04T12:00', '01-04T12:06']);
});

test("the day's budget caps each run, outlives a restart, and comes back at local midnight", async () => {
  const bench = new Bench('2027-01-04T23:30Z', { ...NEW_YORK, dailyBudgetUsd: 1 });
  bench.add('dear', 'cooldown: 1h');
  bench.next.costUsd = 0.5;
  await bench.runUntil('2027-01-05T02:00Z');
  bench.restart();
  expect(await bench.runNow('dear')).toEqual({ reason: expect.stringContaining('budget of $1 is spent') });
  await bench.runUntil('2027-01-05T05:00Z');
  expect(bench.times()).toEqual(['01-05T00:00', '01-05T01:00', '01-05T05:00']);
  expect(bench.runs.map(({ maxUsd }) => maxUsd)).toEqual([1, 0.5, 1]);
});

test('a crash as a run starts repeats no firing, and its cost still counts', async () => {
  const bench = new Bench();
  bench.add('daily', 'cooldown: 1d');
  bench.next.costUsd = 2;
  bench.afterStart = () => new Promise(() => {});
  bench.now += 60_000;
  bench.scheduler.wake();
  await expect.poll(() => bench.runs).toHaveLength(1);
  bench.afterStart = () => {};
  bench.restart();
  await bench.runUntil('2027-01-04T12:20Z');
  expect([bench.times(), await bench.scheduler.starter.spentToday()]).toEqual([['01-04T12:01'], 2]);
});

test('a run that cannot start does not use up the cooldown', async () => {
  const bench = new Bench();
  bench.add('daily', 'cooldown: 1d');
  bench.afterStart = () => Promise.reject(new Error(`no room for ${bench.runs.pop().runId}`));
  await bench.runUntil('2027-01-04T12:02Z');
  bench.afterStart = () => {};
  await bench.runUntil('2027-01-04T12:20Z');
  expect([bench.logs[0], bench.times()]).toEqual([expect.stringContaining('no room'), ['01-04T12:16']]);
});

test('no wake is asked for while no routine is enabled, and enabling one makes up for no time', async () => {
  const bench = new Bench('2027-01-04T08:00Z', { tickMs: HOUR });
  bench.add('plain', 'description: No routine');
  expect(bench.scheduler.wake()).toBeUndefined();
  bench.add('morning', 'cron: 0 9 * * *\ncronOnly: true');
  expect(bench.scheduler.wake()).toBe(Date.parse('2027-01-04T09:00Z'));
  bench.context.library.setEnabled('morning', false);
  expect(bench.scheduler.wake()).toBeUndefined();
  bench.now = Date.parse('2027-01-04T09:10Z');
  bench.context.library.setEnabled('morning', true);
  await bench.runUntil('2027-01-05T10:00Z');
  expect(bench.times()).toEqual(['01-05T09:00']);
  rmSync(bench.path('.raymond/skills/morning'), { recursive: true });
  expect(bench.scheduler.wake()).toBeDefined();
});

test.each([
  ['{"version":2}', 'a newer ray'],
  ['{"vers', 'Delete it'],
])('the record %s stops its own routine alone', async (record, cause) => {
  const bench = new Bench();
  bench.write({ [join(bench.add('damaged', 'cooldown: 1h').dataDir, 'routine.json')]: record });
  bench.add('sound', 'cooldown: 1h');
  await bench.runUntil('2027-01-04T12:03Z');
  expect(bench.runs.map(({ skill }) => skill.name)).toEqual(['sound']);
  expect(bench.logs.filter((line) => line.includes(cause))).toHaveLength(1);
});

test('settings are read as people type them, and bad ones are refused by key', () => {
  const read = (routines: object) => configSchema.safeParse({ raymond: { routines } });
  const settings = routinesFor(
    read({ tick: '5m', daily_budget: '0', windows: { Lunch: '12-13:30, 23:00-24:00' } }).data.raymond,
  );
  expect(settings).toMatchObject({ tickMs: 300_000, dailyBudgetUsd: 0 });
  expect(Object.fromEntries(settings.windows)).toMatchObject({
    lunch: ['12-13:30', '23:00-24:00'],
    commute: { length: 2 },
  });
  const { issues } = read({ time_zone: 'Mars/Base', tick: 0, windows: { a: '9-24:30' } }).error;
  expect(issues.map(({ path }) => path.slice(2).join('.'))).toEqual(['time_zone', 'tick', 'windows.a']);
});
