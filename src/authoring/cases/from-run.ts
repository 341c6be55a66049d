import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { stringify } from 'yaml';
import { RayError } from '../../base/error.js';
import { stateKind, stemOf } from '../../language/states/state-names.js';
import { implicitTag } from '../../language/tags/allowed.js';
import { readTurn } from '../../language/tags/meant-tags.js';
import { agentOf, MAIN, type Run } from '../../machine/run.js';
import type { Blobs, StoredFile } from '../../machine/text.js';
import type { Engine } from '../../runner/engine/engine.js';
import { locate } from '../../steps/paths.js';
import { referencesOf } from '../../workflow/analysis/references.js';
import { readState } from '../../workflow/analysis/state-reading.js';
import type { Entry, Resolver, Scope } from '../../workflow/scope/scope.js';
import type { CaseAnswer, Files, Matcher, Reply } from './case-schema.js';
import { mayEmit, quotable, tagsFor } from './moves-as-tags.js';
import { Trace, type TracedAsk, type TracedStep } from './trace.js';

const MAX_KEPT_FILE_BYTES = 4096;
/** A third bad output would end the step. */
const MAX_REMINDERS = 2;

/** A case that replays a run. Scripts are replayed too, since the real ones may have sent or deployed something. */
export async function caseFromRun(engine: Engine, runId: string, entry: Entry, resolver: Resolver): Promise<string> {
  const blobs = engine.blobs(runId);
  const trace = new Trace(() => blobs);
  for await (const event of engine.journal(runId).read()) trace.add(event);
  const run = await engine.state(runId);
  requireEndedOrAsking(run);

  const closed = trace.closed.flatMap((id) => trace.asks.get(id) ?? []);
  const asks = [...closed, ...trace.sortedAsks().filter((ask) => !ask.answer && !ask.expired)];
  const paths = trace.sortedPaths().map(([id, visits]) => [id, visits.map(({ label }) => stemOf(label))] as const);
  const exit = run.ending ? Number(run.ending.status !== 'completed') : 2;
  const test = {
    description: `Replays the run ${runId}.`,
    start: run.setup.state === entry.state ? undefined : run.setup.state,
    input: run.setup.input === undefined ? undefined : blobs.getText(run.setup.input),
    files: foldersEntered(run, trace),
    replies: repliesOf(trace, await emittedTags(trace, entry, resolver, blobs), blobs),
    answers: closed.length > 0 ? closed.map((ask) => answerOf(ask, trace, blobs)) : undefined,
    max_steps: trace.steps > 500 ? trace.steps * 2 : undefined,
    expect: {
      path: paths.length === 1 ? paths[0]?.[1] : Object.fromEntries(paths),
      asks: asks.map(({ prompt }) => matcherOf(prompt)),
      result: exit === 0 ? matcherOf(blobs.getText(agentOf(run, MAIN).result ?? '')) : undefined,
      exit,
    },
  };
  return stringify(test, { lineWidth: 0, aliasDuplicateObjects: false });
}

function requireEndedOrAsking({ id, ending, agents }: Run): void {
  if (ending?.status === 'cancelled')
    throw new RayError('conflict', `run ${id} was cancelled, which no case can express. Use a run that ended or asks.`);
  const busy = [...agents.values()].find(({ status }) => ['ready', 'running', 'waiting'].includes(status));
  if (!busy) return;
  const wayOut = `Go on with "ray --resume ${id}" until it ends or asks.`;
  throw new RayError('conflict', `run ${id} has yet to finish ${busy.state}, so its reply is not known. ${wayOut}`);
}

/** Scopes are looked for around `entry`, which is where a pinned or imported run's workflow is now. */
async function emittedTags(
  trace: Trace,
  entry: Entry,
  resolver: Resolver,
  blobs: Blobs,
): Promise<Map<TracedStep, string>> {
  const depth = trace.rootScope.split('/').length - 1;
  const workflow = resolve(entry.scope.location, '../'.repeat(depth));
  const roots = { project: workflow, workflow };
  const tags = new Map<TracedStep, string>();
  for (const visit of [...trace.paths.values()].flat()) {
    if (!visit.finish) continue;
    const isScript = stateKind(visit.state) === 'script';
    if (!isScript && readTurn([blobs.getText(visit.finish.output ?? '')], {}).meant.length > 0) continue;
    const scope = visit.scope === trace.rootScope ? entry.scope : await resolver.open(locate(roots, visit.scope));
    if (!(isScript ? mayEmit(scope.read(visit.state)) : needsTag(scope, visit.state))) continue;
    const written = await specifiersIn(scope, visit.state, resolver);
    tags.set(visit, tagsFor(visit.finish, { roots, base: scope.base, written }, blobs));
  }
  return tags;
}

/** Whether the prompt cannot go on without a tag. If its last message has none, the tag was in an earlier one. */
function needsTag(scope: Scope, state: string): boolean {
  const { fallsThrough, settings, opaque } = readState(scope, state);
  return !opaque && !fallsThrough && !implicitTag(settings?.allowed);
}

/** `skill:NAME` holds on another machine, where the path of its folder does not. */
async function specifiersIn(scope: Scope, state: string, resolver: Resolver): Promise<Map<string, string>> {
  const written = new Map<string, string>();
  for (const { specifier } of referencesOf(readState(scope, state))) {
    const child = await resolver.resolve(specifier, scope.base, { offline: true }).catch(() => undefined);
    if (child) written.set(`${child.scope.location}/${child.state}`, specifier);
  }
  return written;
}

function repliesOf(trace: Trace, emitted: Map<TracedStep, string>, blobs: Blobs): Record<string, unknown> {
  const states = new Map<string, Map<string, (Reply | string)[]>>();
  for (const [agentId, visits] of trace.sortedPaths()) {
    for (const visit of visits) {
      const agents = states.get(stemOf(visit.label)) ?? new Map<string, (Reply | string)[]>();
      const turns = agents.get(agentId) ?? [];
      turns.push(...turnsOf(visit, emitted.get(visit), blobs));
      states.set(stemOf(visit.label), agents.set(agentId, turns));
    }
  }
  return Object.fromEntries(
    [...states].flatMap(([state, agents]) =>
      [...agents].map(([id, turns]) => [
        agents.size > 1 ? `${state}@${id}` : state,
        turns.length > 1 ? turns : turns[0],
      ]),
    ),
  );
}

function turnsOf(visit: TracedStep, emitted: string | undefined, blobs: Blobs): (Reply | string)[] {
  const { finish, rejected, failure = '' } = visit;
  const reminded = rejected.slice(-MAX_REMINDERS).map(({ output }) => output);
  if (!finish) return [...reminded, { fail: failure.split('\n')[0]?.replace(/^\S+: /, '') || 'failed' }];
  const text = emitted ?? blobs.getText(finish.output ?? '');
  const shown = finish.move.tag === 'ask' ? finish.move.question.files : [];
  const taskFiles = filesOf(shown, blobs);
  return [...reminded, taskFiles ? { text, task_files: taskFiles } : text];
}

function answerOf({ visit, answer }: TracedAsk, trace: Trace, blobs: Blobs): CaseAnswer | string {
  const agent = trace.paths.size > 1 ? visit.agentId : undefined;
  if (!answer) return { agent, expire: true };
  const [text, files] = [blobs.getText(answer.answer), filesOf(answer.files, blobs)];
  return agent || files ? { agent, text, files } : text;
}

/** Only short texts are worth a place in a case. For the rest it is enough that a file of that name is there. */
function filesOf(files: StoredFile[], blobs: Blobs): Files | undefined {
  const entries = files.map((file) => {
    const bytes = file.size <= MAX_KEPT_FILE_BYTES ? readFileSync(blobs.pathOf(file)) : undefined;
    return [file.source ?? file.name, bytes && isUtf8(bytes) ? bytes.toString() : 'left out'];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A replayed step makes no folder, and a `cd` needs one. */
function foldersEntered({ setup }: Run, trace: Trace): Files | undefined {
  const moves = [...trace.paths.values()]
    .flat()
    .flatMap(({ finish }) => (finish ? [finish.move, ...finish.workers] : []));
  const folders = moves
    .flatMap((move) => ('cwd' in move && move.cwd !== undefined ? posix.relative(setup.cwd, move.cwd) : []))
    .filter((folder) => folder !== '' && !folder.startsWith('..'));
  return folders.length > 0 ? Object.fromEntries(folders.map((folder) => [`${folder}/.keep`, ''])) : undefined;
}

function matcherOf(text: string): Matcher {
  const part = quotable(text);
  if (part === text) return { equals: text };
  return part.trim() ? { contains: [part] } : { matches: '^' };
}
