// One conversation with the real Claude Code, whose model is the tests' loopback server.
import { checked, NODE, RAY } from '../harness/scratch.mjs';
import { importSource, setUp } from '../harness/setup.mjs';

/** @import { Bench, Comparison, Contender } from '../harness/compare.mjs' */
/** @import { Sample } from '../harness/scratch.mjs' */

const PROMPT = 'Go on with <goto>START.md</goto>, or end with <result>the count</result>.';

/** The model, permissions and tools are those that ray asks for, so that the CLI has the same work to do. */
const LOOP = `const { execFileSync } = require('node:child_process');
const flags = ['--print', '--output-format=json', '--model=sonnet', '--permission-mode=acceptEdits',
  '--disallowedTools=AskUserQuestion,EnterPlanMode,ExitPlanMode'];
let reply;
while (!reply?.result.includes('<result>')) {
  const args = reply ? [...flags, '--resume=' + reply.session_id] : flags;
  reply = JSON.parse(execFileSync('claude', args, { input: ${JSON.stringify(PROMPT)} }));
}
console.log(reply.result);
`;

/** @type {Comparison} */
export const prompts = {
  work: '50 prompt steps, Claude Code, loopback model',
  goal: { timeRatio: 1.1 },
  runs: 2,
  async prepare(bench) {
    setUp('--tests');
    const { raymond } = bench.options;
    return [
      { name: 'the CLI, 50 calls', role: 'floor', ...(await talk(bench, [NODE, 'loop.cjs'])) },
      { name: 'ray', role: 'subject', ...(await talk(bench, [...RAY, 'talk'])) },
      ...(raymond ? [{ name: 'Raymond', ...(await talk(bench, [raymond, 'talk'])) }] : []),
    ];
  },
};

/** @param {Bench} bench @param {string[]} command @returns {Promise<Pick<Contender, 'run' | 'warmUp'>>} */
async function talk(bench, command) {
  const scratch = bench.scratch({ 'talk/START.md': PROMPT, 'loop.cjs': LOOP });
  const { startModelServer } = await importSource('test/support/model-server.ts', scratch.root);
  const { useAgentClis } = await importSource('test/support/agent-clis.ts', scratch.root);
  const model = await startModelServer();
  useAgentClis(scratch, model);
  scratch.env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS = '1';

  /** The last reply counts the turns that its request held, which proves one conversation. @param {number} turns @returns {Promise<Sample>} */
  async function run(turns) {
    model.requests.length = 0;
    model.script = (/** @type {{ assistantTexts: string[] }} */ { assistantTexts }) =>
      model.requests.length < turns ? '<goto>START.md</goto>' : `<result>turn ${assistantTexts.length + 1}</result>`;
    const exit = await scratch.run(command);
    return checked(exit, /turn (\d+)/.exec(exit.stdout)?.[1], turns);
  }
  return { run: () => run(50), warmUp: () => run(2) };
}
