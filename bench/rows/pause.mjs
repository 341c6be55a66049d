// One script, a question, and a script that uses the answer. The two halves are timed apart.
import { checked, NODE, RAY } from '../harness/scratch.mjs';

/** @import { Bench, Comparison, Contender } from '../harness/compare.mjs' */
/** @import { Sample, Scratch } from '../harness/scratch.mjs' */

/** @typedef {Sample & { resume: () => Promise<Sample> }} Paused */
/** @typedef {Omit<Contender, 'run'> & { start: () => Promise<Paused> }} Pauser */

export const QUESTION = 'Ship 1.4.0?';
export const ASKING = {
  'release/START.sh': `echo '<ask next="SHIP.sh">${QUESTION}</ask>'\n`,
  'release/SHIP.sh': 'echo "<result>answered $RAYMOND_INPUT</result>"\n',
};
const RESULT = 'answered yes';

/** @type {Comparison} */
export const ask = {
  work: 'Start to the first ask',
  goal: { timeRatio: 2 },
  runs: 11,
  prepare: (bench) => [bareNode(bench), ...pausers(bench).map((pauser) => ({ ...pauser, run: pauser.start }))],
};

/** @type {Comparison} */
export const resume = {
  work: 'A resume to the end',
  goal: { timeRatio: 2 },
  runs: 11,
  prepare: (bench) => [
    bareNode(bench),
    ...pausers(bench).map((pauser) => ({ ...pauser, run: async () => (await pauser.start()).resume() })),
  ],
};

/** @param {Bench} bench @returns {Contender} */
function bareNode(bench) {
  const scratch = bench.scratch();
  return { name: '`node -e 0`', role: 'floor', run: () => scratch.run([NODE, '-e', '0']) };
}

/** @param {Bench} bench @returns {Pauser[]} */
function pausers(bench) {
  const { raymond } = bench.options;
  return [
    { name: 'ray', role: 'subject', start: startRelease.bind(null, bench.scratch(ASKING), RAY) },
    ...(raymond ? [{ name: 'Raymond', start: startRelease.bind(null, bench.scratch(ASKING), [raymond]) }] : []),
  ];
}

/** @param {Scratch} scratch @param {string[]} runner ray or Raymond @returns {Promise<Paused>} */
export async function startRelease(scratch, runner) {
  const paused = await scratch.run([...runner, 'release', '--on-ask=pause'], 2);
  const { run_id, asking } = JSON.parse(paused.stdout);
  return {
    ...checked(paused, asking.prompt, QUESTION),
    async resume() {
      const exit = await scratch.run([...runner, '--resume', run_id, '--input', 'yes']);
      return checked(exit, exit.stdout.includes(RESULT) && RESULT, RESULT);
    },
  };
}
