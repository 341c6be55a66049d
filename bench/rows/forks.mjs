// Each worker doubles its number, and the state after the join adds them up.
import { installPeers, LANGGRAPH, LOBSTER_RUN, lobsterScript, lobsterWorkflow } from '../harness/peers.mjs';
import { checked, RAY } from '../harness/scratch.mjs';

/** @import { Bench, Comparison, Contender } from '../harness/compare.mjs' */

/** @type {Comparison} */
export const forks = {
  work: '200 forked scripts, joined',
  goal: { peakMb: 100 },
  runs: 3,
  prepare: (bench) => [
    { name: 'ray', role: 'subject', run: fanOut(bench, 200, [...RAY, 'fan']) },
    ...(bench.options.peers ? peerFans(bench, 200) : []),
  ],
};

/** @type {Comparison} */
export const forksScale = {
  work: '2,000 forks against 200',
  goal: { timeRatio: 11, memoryRatio: 1.5 },
  runs: 3,
  prepare(bench) {
    const few = fanOut(bench, 200, [...RAY, 'fan']);
    return [
      { name: 'ray, 200', role: 'floor', run: few },
      { name: 'ray, 2,000', role: 'subject', run: fanOut(bench, 2000, [...RAY, 'fan']), warmUp: few },
    ];
  },
};

/** @param {Bench} bench @param {number} total @returns {Contender[]} */
function peerFans(bench, total) {
  installPeers();
  const branches = Array.from({ length: total }, (_, n) => lobsterScript(`work${n}`, 'fan/WORK.sh', String(n + 1)));
  const workflow = lobsterWorkflow([
    lobsterScript('list', 'fan/START.sh'),
    { id: 'work', parallel: { branches } },
    { ...lobsterScript('sum', 'fan/SUM.sh'), stdin: '$work.json' },
  ]);
  return [
    { name: 'LangGraph', run: fanOut(bench, total, [...LANGGRAPH, 'fan']) },
    { name: 'Lobster', run: fanOut(bench, total, LOBSTER_RUN, workflow) },
  ];
}

/**
 * @param {Bench} bench @param {number} total @param {string[]} command @param {Record<string, string>} files
 * @returns {Contender['run']}
 */
function fanOut(bench, total, command, files = {}) {
  const scratch = bench.scratch({
    'fan/START.sh': `for n in {1..${total}}; do echo "<fork input='$n'>WORK.sh</fork>"; done\necho '<join>SUM.sh</join>'\n`,
    // In quotes, because Lobster collects only JSON from its branches.
    'fan/WORK.sh': `echo '"<result>doubled' $((RAYMOND_INPUT * 2))'</result>"'\n`,
    'fan/SUM.sh': `grep -o 'doubled [0-9]*' "$RAYMOND_INPUT_FILE" | awk '{ s += $2 } END { print "<result>sum " s "</result>" }'\n`,
    ...files,
  });
  return async () => {
    const exit = await scratch.run(command);
    return checked(exit, /sum (\d+)/.exec(exit.stdout)?.[1], total * (total + 1));
  };
}
