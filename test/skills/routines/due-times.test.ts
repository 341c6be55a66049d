import { expect, onTestFinished, test, vi } from 'vitest';
import { nextCron, routineProblems } from '../../../src/skills/routines/due-times.js';
import { defaultRoutineSettings } from '../../../src/skills/routines/settings.js';

const FRIDAY = Date.parse('2027-01-01T12:00Z');

test.each([
  ['0 9 5 * fri', '2027-01-05T09:00'],
  ['0 9 13 * +fri', '2027-08-13T09:00'],
  ['0 9 */2 * mon', '2027-01-03T09:00'],
  ['0 9 ? * mon', '2027-01-04T09:00'],
  ['0 9 * * 7', '2027-01-03T09:00'],
  ['30 0 9 * * *', '2027-01-02T09:00:30'],
  ['5/15 * * * *', '2027-01-01T12:05'],
  ['0 0 29 2 *', '2028-02-29T00:00'],
  ['@daily', '2027-01-02T00:00'],
])('%s is next due at %s', (line, time) => {
  expect(nextCron(line, FRIDAY, 'UTC')).toBe(Date.parse(`${time}Z`));
});

test.each([
  ['0 0 9 * * * 2027', 'must have 5 or 6 fields'],
  ['2027-06-01T09:00:00', 'must have 5 or 6 fields'],
  ['0 0 30 2 *', 'never comes'],
  ['@reboot', 'cannot be read'],
])('%s never fires, and says why', (cron, problem) => {
  const routine = { cron, cooldownMs: 0, cronOnly: true, window: 'any' };
  expect(routineProblems(routine, defaultRoutineSettings()).get('cron')).toContain(problem);
  expect(nextCron(cron, FRIDAY, 'UTC')).toBeUndefined();
});

test('an empty TZ means UTC', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TZ', '');
  expect(nextCron('0 9 * * *', FRIDAY, defaultRoutineSettings().timeZone)).toBe(Date.parse('2027-01-02T09:00Z'));
});
