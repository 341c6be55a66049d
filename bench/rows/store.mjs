// What is already stored should not slow a call down.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checked, RAY } from '../harness/scratch.mjs';
import { importSource } from '../harness/setup.mjs';
import { ASKING, startRelease } from './pause.mjs';
import { counter } from './steps.mjs';

/** @import { Bench, Comparison, Contender } from '../harness/compare.mjs' */

/** @type {Comparison} */
export const history = {
  work: 'A resume after 10,000 steps',
  goal: { timeRatio: 1.3 },
  runs: 11,
  prepare: async (bench) => [
    { name: 'ray, after 1', role: 'floor', run: await resumeAfter(bench, 1) },
    { name: 'ray, after 10,000', role: 'subject', run: await resumeAfter(bench, 10_000) },
  ],
};

/** @type {Comparison} */
export const crowd = {
  work: 'A new run beside 10,000 others',
  goal: { timeRatio: 1.3 },
  runs: 11,
  prepare: async (bench) => [
    { name: 'ray, empty store', role: 'floor', run: await startBeside(bench, 0) },
    { name: 'ray, full store', role: 'subject', run: await startBeside(bench, 10_000) },
  ],
};

/** Each answer leads to another ask, so one long run serves every sample. @param {Bench} bench @param {number} steps @returns {Promise<Contender['run']>} */
async function resumeAfter(bench, steps) {
  const scratch = bench.scratch({
    'long/START.sh': counter(steps, "<ask next='AGAIN.sh'>counted $n</ask>"),
    'long/AGAIN.sh': `echo "<ask next='AGAIN.sh'>heard $RAYMOND_INPUT</ask>"\n`,
  });
  const paused = await scratch.run([...RAY, 'long', '--on-ask=pause'], 2);
  const { run_id, asking } = JSON.parse(paused.stdout);
  checked(paused, asking.prompt, `counted ${steps}`);
  let answer = 0;
  return async () => {
    const exit = await scratch.run([...RAY, '--resume', run_id, '--input', String(++answer)], 2);
    return checked(exit, JSON.parse(exit.stdout).asking.prompt, `heard ${answer}`);
  };
}

/** The others are copies of one paused run, under ids of their own. @param {Bench} bench @param {number} others @returns {Promise<Contender['run']>} */
async function startBeside(bench, others) {
  const scratch = bench.scratch(ASKING);
  scratch.env.RAYMOND_STATE_DIR = join(scratch.root, 'state');
  const runs = join(scratch.env.RAYMOND_STATE_DIR, 'runs');
  if (others > 0) {
    const { encodeLine } = await importSource('src/store/journal-line.ts', scratch.root);
    await startRelease(scratch, RAY);
    const [seed = ''] = readdirSync(runs);
    const lines = readFileSync(join(runs, seed, 'journal.jsonl'), 'utf8')
      .trimEnd()
      .split('\n');
    for (let n = 1; n < others; n++) {
      const entries = lines.map((line) => ({ ...JSON.parse(line.replaceAll(seed, `copy-${n}`)), sum: undefined }));
      mkdirSync(join(runs, `copy-${n}`));
      mkdirSync(join(scratch.project, '.raymond', 'tasks', `copy-${n}`));
      writeFileSync(join(runs, `copy-${n}`, 'journal.jsonl'), entries.map(encodeLine).join(''));
    }
    const copy = await scratch.run([...RAY, '--status', 'copy-1', '--json']);
    checked(copy, JSON.parse(copy.stdout).status, 'asking');
    // Or the timed runs' own flushes would wait for these files.
    spawnSync('sync');
  }
  return () => startRelease(scratch, RAY);
}
