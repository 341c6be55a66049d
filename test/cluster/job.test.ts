import { expect, onTestFinished, test, vi } from 'vitest';
import { RunningJob } from '../../src/cluster/worker/job.js';

test('in a long outage a running step is given up, and an outcome is kept', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const outcome = { type: 'interrupted', record: {} } as const;
  const jobs = [new RunningJob(() => new Promise(() => {})), new RunningJob(async () => outcome)];
  const abandonedAfter = async (minutes) => {
    await vi.advanceTimersByTimeAsync(minutes * 60_000);
    return jobs.map((job) => job.isAbandoned(30_000));
  };
  expect(await abandonedAfter(0.5)).toEqual([false, false]);
  expect(await abandonedAfter(10)).toEqual([true, false]);
  expect(await jobs[1].news(0, 0)).toEqual({ notes: [], outcome });
  expect(await abandonedAfter(61)).toEqual([true, true]);
});
