import { describe, expect, test } from 'vitest';
import { oldestAsk } from '../../src/machine/run.js';
import { asked, fault, fork, moved, Simulation, started } from './simulation.js';

const GOTO = { tag: 'goto', state: 'A.md' } as const;

function begin(settings = {}) {
  const simulation = new Simulation([started(settings)]);
  simulation.send({ type: 'advance' });
  return simulation;
}

/** Two agents that have both asked, with the first ask shown. */
function twoAsks(question = {}) {
  const simulation = begin();
  simulation.finish('main', moved(GOTO, [fork('W.md')]));
  simulation.finish('main', asked(question));
  simulation.finish('main_w1', asked());
  const [first, second] = simulation.run.asks.keys();
  simulation.send({ type: 'show', askId: first });
  return { simulation, first, second };
}

describe('an answer with no id', () => {
  test('is not applied once the ask last shown was answered elsewhere', () => {
    const { simulation, first, second } = twoAsks();
    simulation.answer('elsewhere', first);
    expect(simulation.answer('yes').kind).toBe('misdirected');
    expect([...simulation.run.asks.keys()]).toEqual([second]);
  });

  test('is not applied to an ask that was first shown after it was sent', () => {
    const { simulation, first, second } = twoAsks();
    const sentAt = simulation.now;
    simulation.now += 10;
    simulation.answer('yes', first);
    simulation.send({ type: 'show', askId: second });
    expect(simulation.answer('yes', undefined, sentAt).kind).toBe('misdirected');
    expect(simulation.answer('yes')).toEqual({ kind: 'applied', askId: second });
  });

  test('after the deadline does not slide to the next ask', () => {
    const { simulation, second } = twoAsks({ timeout: { text: '1s', ms: 1000 }, timeoutNext: 'LATE.md' });
    simulation.now += 1000;
    for (const _ of [1, 2]) expect(simulation.answer('yes').kind).toBe('late');
    expect(simulation.run.agents.get('main')).toMatchObject({ state: 'LATE.md', status: 'running' });
    expect([...simulation.run.asks.keys()]).toEqual([second]);
  });
});

describe('pace', () => {
  test('an answered agent is held while another ask is open, until a resume with no answer', () => {
    const { simulation, first } = twoAsks();
    simulation.answer('yes', first);
    expect(simulation.running()).toEqual([]);
    simulation.resume();
    expect(simulation.running()).toEqual(['main']);
  });

  test("under the daemon's pace it runs at once", () => {
    const { simulation, first } = twoAsks();
    simulation.send({ type: 'resume', settings: {}, retry: false, pace: 'eager' });
    simulation.answer('yes', first);
    expect(simulation.running()).toEqual(['main']);
  });

  test("a refused answer does not bring the daemon's pace with it", () => {
    const { simulation, first } = twoAsks({ options: ['yes'] });
    const answer = { text: 'no', askId: first, files: [], sentAt: 0, by: 'tester', via: 'http' };
    expect(simulation.send({ type: 'resume', answer, settings: {}, retry: false, pace: 'eager' }).kind).toBe('refused');
    expect(simulation.run.pace).toBe('pause');
  });

  test('others go on for the grace, and no longer', () => {
    const simulation = begin();
    simulation.finish('main', moved(GOTO, [fork('W.md')]));
    simulation.finish('main', asked());
    simulation.now += 4999;
    simulation.finish('main_w1', moved(GOTO));
    expect(simulation.running()).toEqual(['main_w1']);
    simulation.now += 1;
    simulation.finish('main_w1', moved(GOTO));
    expect(simulation.running()).toEqual([]);
  });
});

describe('failure', () => {
  test('a passing fault is retried three times with back-off, under one step id', () => {
    const simulation = begin();
    for (const delay of [1000, 2000, 4000]) {
      simulation.finish('main', fault('back-off'));
      expect(simulation.run.nextTimerAt).toBe(simulation.now + delay);
      simulation.now += delay;
      simulation.send({ type: 'advance' });
    }
    simulation.finish('main', fault('back-off'));
    expect(simulation.run.ending).toMatchObject({ status: 'failed' });
    expect(simulation.journal.filter((event) => event.type === 'step_started').map((event) => event.stepId)).toEqual(
      Array(4).fill('r.1'),
    );
  });

  test('a usage limit is waited out, unless waiting is off', () => {
    const [waits, fails] = [begin(), begin({ wait: false })];
    for (const simulation of [waits, fails]) simulation.finish('main', fault('usage-limit', 60_000));
    expect(waits.run).toMatchObject({ nextTimerAt: 61_000 });
    expect(waits.run.ending).toBeUndefined();
    expect(fails.run.ending.status).toBe('failed');
  });

  test('a resume does not sit out an earlier usage limit, and with waiting off it fails at the next', () => {
    const simulation = begin();
    simulation.finish('main', fault('usage-limit', 60_000));
    simulation.send({ type: 'resume', settings: {}, retry: false });
    expect(simulation.running()).toEqual([]);
    simulation.resume({ model: 'other' });
    expect(simulation.running()).toEqual(['main']);
    simulation.finish('main', fault('usage-limit', 60_000));
    simulation.resume({ wait: false });
    simulation.finish('main', fault('usage-limit', 60_000));
    expect(simulation.run.ending).toMatchObject({ status: 'failed' });
  });

  test("a resume on another backend drops the old one's model, unless it names one", () => {
    const simulation = begin({ model: 'opus', effort: 'max' });
    simulation.resume({ backend: 'claude' });
    expect(simulation.run.settings).toMatchObject({ model: 'opus', effort: 'max' });
    simulation.resume({ backend: 'codex', effort: 'low' });
    expect(simulation.run.settings).toMatchObject({ backend: 'codex', model: '', effort: 'low' });
  });

  test('an ask that expires with nowhere to go fails, and a retry asks again under a new id', () => {
    const simulation = begin();
    simulation.finish('main', asked({ timeout: { text: '1s', ms: 1000 } }));
    const { id } = oldestAsk(simulation.run);
    simulation.now += 1000;
    simulation.send({ type: 'advance' });
    expect(simulation.run.ending).toMatchObject({ failure: { code: 'ask_expired' } });
    simulation.resume();
    expect(oldestAsk(simulation.run)).toMatchObject({ prompt: '?', deadline: simulation.now + 1000 });
    expect(simulation.answer('yes', id).kind).toBe('late');
    expect(simulation.run.steps).toBe(1);
  });

  test('a spent budget stops prompts but not scripts, and a higher one goes on', () => {
    const simulation = begin({ budgetUsd: 1 });
    for (let step = 0; step < 9; step++) simulation.finish('main', moved(GOTO, [], 0.1));
    simulation.finish('main', moved({ tag: 'goto', state: 'S.sh' }, [], 0.1));
    simulation.finish('main', moved(GOTO));
    expect(simulation.run.ending).toMatchObject({ failure: { code: 'budget_spent' } });
    simulation.resume({ budgetUsd: 2 });
    expect(simulation.running()).toEqual(['main']);
  });
});

describe('limits', () => {
  test('8 prompts and 64 scripts run at once, and the rest queue', () => {
    const simulation = begin();
    simulation.finish(
      'main',
      moved({ tag: 'join', state: 'A.md' }, [...Array(10).fill(fork('P.md')), ...Array(70).fill(fork('S.sh'))]),
    );
    expect([simulation.run.running.prompt.size, simulation.run.running.script.size]).toEqual([8, 64]);
    simulation.finish('main_p1', moved({ tag: 'result', text: '' }));
    expect(simulation.running()).toContain('main_p9');
  });

  test.each([
    [{ tag: 'call', state: 'A.md', returnTo: 'A.md' }, 1000, 'limit of 1000'],
    [{ tag: 'call-workflow', scope: './x', state: 'A.md', returnTo: 'A.md' }, 4, 'at most 4 deep'],
  ] as const)('%j can be taken %i times', (move, most, message) => {
    const simulation = begin();
    for (let count = 0; count < most; count++) simulation.finish('main', moved(move));
    expect(simulation.run.ending).toBeUndefined();
    simulation.finish('main', moved(move));
    expect(simulation.run.ending).toMatchObject({ failure: { message: expect.stringContaining(message) } });
  });

  test('a run has at most 10,000 agents', () => {
    const simulation = begin();
    simulation.finish('main', moved(GOTO, Array(9999).fill(fork('S.sh'))));
    simulation.finish('main', moved(GOTO, [fork('S.sh')]));
    expect(simulation.run.agents.size).toBe(10_000);
    expect(simulation.run.agents.get('main').failure.message).toContain('10000 agents');
  });

  test('workers never share an id', () => {
    const simulation = begin();
    simulation.finish('main', moved(GOTO, [fork('S1.sh'), ...Array(11).fill(fork('S.sh')), fork('A b/c.sh')]));
    expect(simulation.run.agents.size).toBe(14);
    expect([...simulation.run.agents.keys()].at(-1)).toBe('main_a_b_c14');
  });
});

test('an id stands for one event or steering text: a repeat does nothing, and anything else is a conflict', () => {
  const simulation = begin();
  simulation.finish('main', moved(GOTO, [fork('W.md')]));
  const steer = (id, text, agentId?) => simulation.send({ type: 'steer', id, text, agentId }).kind;
  const signal = (id, payload) =>
    simulation.send({ type: 'resume', settings: {}, signal: { id, event: 'ci', payload } } as never).kind;
  expect([steer('s', 'Aa', 'main_w1'), signal('e', 'Aa')]).toEqual(['none', 'none']);
  const { seq } = simulation.run;
  expect([steer('s', 'Aa'), steer('s', 'Aa', 'main_w1'), signal('e', 'Aa')]).toEqual(['none', 'none', 'none']);
  const others = [steer('s', 'BB'), steer('s', 'Aa', 'main'), steer('e', 'Aa'), signal('s', 'Aa'), signal('e', 'BB')];
  expect(others).toEqual(Array(5).fill('rejected'));
  expect(simulation.run.seq).toBe(seq);
});
