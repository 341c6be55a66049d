import fc from 'fast-check';
import { expect, test } from 'vitest';
import { requestFor } from '../../src/machine/step-request.js';
import { SEED } from '../support/seed.js';
import { fork, moved, Simulation } from './simulation.js';

const SEEDED = { seed: SEED, numRuns: 300 };

/** A program is a list of steps. A worker and a callee each run a program of their own. */
const { program } = fc.letrec((tie) => ({
  program: fc.array(tie('step'), { maxLength: 5 }),
  step: fc.oneof(
    { maxDepth: 3, withCrossShrink: true },
    fc.constant({ do: 'join' }),
    fc.record({ do: fc.constant('fork'), program: tie('program') }),
    fc.record({ do: fc.constantFrom('call', 'call-workflow'), program: tie('program') }),
  ),
}));

test('each join gets the results of the workers that its own call forked, whatever order agents run in', () => {
  fc.assert(
    fc.property(program, fc.infiniteStream(fc.nat()), (main, picks) => {
      const simulation = new Simulation();
      simulation.send({ type: 'advance' });
      // The model: for each agent a stack of calls, each with the steps it has left and the workers it has not joined.
      const stacks = new Map([['main', [{ steps: [...main], workers: [], sees: false }]]]);
      const expected = new Map();
      while (!simulation.run.ending) {
        const running = simulation.running();
        const id = running[picks.next().value % running.length];
        expect(requestFor(simulation.run, id).joined).toEqual(expected.get(id));
        expected.delete(id);
        const stack = stacks.get(id);
        const call = stack.at(-1);
        const step = call.steps.shift();
        if (!step) {
          stack.pop();
          stack.at(-1)?.workers.push(...call.workers);
          simulation.finish(id, moved({ tag: 'result', text: `result of ${id}` }));
        } else if (step.do === 'join') {
          const owner = stack.findLast(({ workers, sees }) => workers.length > 0 || !sees);
          expected.set(
            id,
            owner.workers.splice(0).map((agentId) => ({ agentId, result: `result of ${agentId}` })),
          );
          simulation.finish(id, moved({ tag: 'join', state: 'A.sh' }));
        } else if (step.do === 'fork') {
          simulation.finish(id, moved({ tag: 'goto', state: 'A.sh' }, [fork('A.sh')]));
          const worker = [...simulation.run.agents.keys()].at(-1);
          call.workers.push(worker);
          stacks.set(worker, [{ steps: [...step.program], workers: [], sees: false }]);
        } else {
          stack.push({ steps: [...step.program], workers: [], sees: step.do === 'call' });
          simulation.finish(id, moved({ tag: step.do, state: 'A.sh', returnTo: 'A.sh', ownWorkers: true }));
        }
      }
      expect(simulation.run.ending.status).toBe('completed');
    }),
    SEEDED,
  );
});
