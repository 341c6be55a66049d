import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apply, fold } from '../../src/machine/apply.js';
import { decide } from '../../src/machine/decide.js';
import { fromSnapshot, toSnapshot } from '../../src/machine/snapshot.js';
import { SEED } from '../support/seed.js';
import { anyRun, Simulation } from './simulation.js';

const SEEDED = { seed: SEED, numRuns: 60 };
const plain = (run) => JSON.parse(JSON.stringify(toSnapshot(run)));

test('any prefix of any journal can be resumed to its end', () => {
  fc.assert(
    fc.property(anyRun, ({ journal }) => {
      for (let length = 1; length <= journal.length; length++) {
        const resumed = new Simulation(journal.slice(0, length));
        const cancelled = resumed.run.ending?.status === 'cancelled';
        resumed.runToEnd();
        expect(resumed.run.ending?.status).toBe(cancelled ? 'cancelled' : 'completed');
      }
    }),
    SEEDED,
  );
});

test('a snapshot taken anywhere, with the rest of the journal, equals the fold', () => {
  fc.assert(
    fc.property(anyRun, fc.nat(), ({ journal, run }, cut) => {
      const length = 1 + (cut % journal.length);
      const restored = fromSnapshot(plain(fold(journal.slice(0, length))));
      for (const event of journal.slice(length)) apply(restored, event);
      expect(plain(restored)).toEqual(plain(run));
      expect(plain(fold(journal))).toEqual(plain(run));
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test('no ask closes twice, and no recorded step starts again', () => {
  fc.assert(
    fc.property(anyRun, (simulation) => {
      simulation.runToEnd();
      const done = new Set<string>();
      for (const event of simulation.journal) {
        const closes = event.type === 'ask_answered' || event.type === 'ask_expired';
        const id = closes ? event.askId : 'stepId' in event ? event.stepId : '';
        expect(done.has(id)).toBe(false);
        if (closes || event.type === 'step_finished' || event.type === 'step_suspended') done.add(id);
      }
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test('deciding changes nothing', () => {
  fc.assert(
    fc.property(anyRun, ({ run, now }) => {
      const before = plain(run);
      const answer = { text: 'yes', askId: [...run.asks.keys()][0], files: [], sentAt: now, by: '', via: '' };
      decide(run, { type: 'advance' }, now + 10_000);
      decide(run, { type: 'resume', answer, settings: { budgetUsd: 9 }, retry: true }, now);
      decide(run, { type: 'resume', settings: {}, retry: true }, now);
      decide(run, { type: 'cancel', by: '', via: '' }, now);
      expect(plain(run)).toEqual(before);
    }),
    SEEDED,
  );
});
