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

test('an event or a steering text is recorded once, and taken once or still kept', () => {
  fc.assert(
    fc.property(anyRun, ({ journal, run }) => {
      const events = journal.map((event, index) => ({ ...event, seq: index + 1 }));
      const signals = events.flatMap((event) => (event.type === 'signal_received' ? event.id : []));
      const steers = events.flatMap((event) => (event.type === 'steer_received' ? event : []));
      expect(new Set([...signals, ...steers.map(({ id }) => id)]).size).toBe(signals.length + steers.length);
      const delivered = events.flatMap((event) => (event.type === 'wait_ended' && event.signal) || []);
      expect([...delivered, ...run.signals.map(({ id }) => id)].sort()).toEqual(signals.sort());
      // The conversation of a turn that failed or was cut short does not go on, so its texts are sent again.
      const turns = events.filter((event) => event.type !== 'step_failed' && event.type !== 'step_interrupted');
      const taken = turns.flatMap((event) => ('steered' in event ? event.steered : []));
      const kept = [...run.agents.values()].flatMap((agent) => agent.steers?.map(({ seq }) => seq) ?? []);
      expect([...taken, ...kept].sort((a, b) => a - b)).toEqual(steers.map(({ seq }) => seq));
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test('no step starts during a pause or past the limit of steps, and no declared wait ends early', () => {
  fc.assert(
    fc.property(anyRun, ({ journal }) => {
      const run = fold(journal.slice(0, 1));
      const faults = journal.slice(1).filter((event) => {
        const isDeclared = (id) => ['time', 'event', 'retry'].includes(run.agents.get(id).waiting?.for);
        const endsByTime = event.type === 'wait_ended' && !event.signal && isDeclared(event.agentId);
        const isEarly = endsByTime && !(event.at >= run.timers.get(event.agentId));
        const isHeld = event.type === 'step_started' && run.paused;
        return apply(run, event).steps > run.settings.maxSteps || isEarly || isHeld;
      });
      expect(faults).toEqual([]);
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
      const signal = { id: 'new', event: 'ci', payload: '', by: '', via: '' };
      decide(run, { type: 'resume', signal, settings: {}, retry: false }, now);
      decide(run, { type: 'steer', id: 'new', text: 'mind', by: '', via: '' }, now);
      decide(run, { type: 'pause', by: '', via: '' }, now);
      decide(run, { type: 'cancel', by: '', via: '' }, now);
      expect(plain(run)).toEqual(before);
    }),
    SEEDED,
  );
});
