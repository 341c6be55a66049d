// The benchmark's workflows as LangGraph graphs: node langgraph.mjs release [THREAD ANSWER] | count | fan
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { Annotation, Command, END, interrupt, Send, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';

const State = Annotation.Root({
  output: Annotation(),
  results: Annotation({ reducer: (all, more) => all.concat(more), default: () => [] }),
});

const [name, thread = randomUUID(), answer] = process.argv.slice(2);
const graph = { release, count, fan }[name]().compile({ checkpointer: SqliteSaver.fromConnString('checkpoints.db') });
// Like ray, it records a step before it starts the next, and runs 64 scripts at a time.
const config = { configurable: { thread_id: thread }, durability: 'sync', maxConcurrency: 64, recursionLimit: 10_000 };
const state = await graph.invoke(answer === undefined ? { output: '' } : new Command({ resume: answer }), config);
console.log(JSON.stringify({ thread, question: state.__interrupt__?.[0].value, output: state.output }));

/** The interrupt has a node of its own, because a resume runs that node again. @returns {StateGraph} */
function release() {
  return new StateGraph(State)
    .addNode('build', async () => ({ output: await script('release/START.sh') }))
    .addNode('confirm', ({ output }) => ({ output: interrupt(/>(.*)</.exec(output)[1]) }))
    .addNode('ship', async ({ output }) => ({ output: await script('release/SHIP.sh', output) }))
    .addEdge(START, 'build')
    .addEdge('build', 'confirm')
    .addEdge('confirm', 'ship')
    .addEdge('ship', END);
}

/** @returns {StateGraph} */
function count() {
  return new StateGraph(State)
    .addNode('step', async ({ output }) => ({ output: await script('count/START.sh', output) }))
    .addEdge(START, 'step')
    .addConditionalEdges('step', ({ output }) => (output.includes('<result>') ? END : 'step'));
}

/** @returns {StateGraph} */
function fan() {
  return new StateGraph(State)
    .addNode('list', async () => ({ output: await script('fan/START.sh') }))
    .addNode('work', async ({ output }) => ({ results: [await script('fan/WORK.sh', output)] }))
    .addNode('sum', async ({ results }) => ({ output: await script('fan/SUM.sh', '', results.join('')) }))
    .addEdge(START, 'list')
    .addConditionalEdges('list', ({ output }) => output.match(/\d+/g).map((n) => new Send('work', { output: n })))
    .addEdge('work', 'sum')
    .addEdge('sum', END);
}

/** @param {string} file @param {string} [input] @param {string} [stdin] @returns {Promise<string>} */
async function script(file, input = '', stdin = undefined) {
  const env = { ...process.env, RAYMOND_INPUT: input, RAYMOND_INPUT_FILE: '-' };
  const running = promisify(execFile)('bash', ['--norc', file], { env });
  running.child.stdin.end(stdin);
  return (await running).stdout;
}
