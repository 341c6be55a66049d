// The replies of `ray test --from-run`: for each step of a run, what makes a stand-in do the same.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { stateKind, stemOf } from '../../language/states/state-names.js';
import { implicitTag } from '../../language/tags/allowed.js';
import { readTurn } from '../../language/tags/meant-tags.js';
import type { EventOf } from '../../machine/events.js';
import type { Blobs, StoredFile, Values } from '../../machine/text.js';
import { locate } from '../../steps/paths.js';
import { readValue } from '../../steps/values/values.js';
import { referencesOf } from '../../workflow/analysis/references.js';
import { manifestIfSound, readState, type StateReading } from '../../workflow/analysis/state-reading.js';
import type { Entry, Resolver, Scope } from '../../workflow/scope/scope.js';
import type { Files, Reply } from './case-schema.js';
import { mayEmit, tagsFor } from './moves-as-tags.js';
import type { Trace, TracedStep } from './trace.js';

const MAX_KEPT_FILE_BYTES = 4096;
/** A third bad output would end the step. */
const MAX_REMINDERS = 2;
/** The state never ran, and a case fails in the same way by itself. */
const FAILURES_ON_ENTRY: string[] = ['visit_limit', 'wait_expired'];

type Turn = Reply | string;

export async function repliesOf(
  trace: Trace,
  entry: Entry,
  resolver: Resolver,
  blobs: Blobs,
): Promise<Record<string, unknown>> {
  const states = new Map<string, Map<string, Turn[]>>();
  for (const [agentId, visits] of trace.sortedPaths()) {
    for (const visit of visits) {
      const own = turnsOf(visit, await lastReplyOf(visit, trace, entry, resolver, blobs));
      if (own.length === 0) continue;
      const agents = states.get(stemOf(visit.label)) ?? new Map<string, Turn[]>();
      const turns = agents.get(agentId) ?? [];
      turns.push(...own);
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

function turnsOf({ rejected, retried, failure, caught }: TracedStep, last: Reply | undefined): Turn[] {
  const failing = (message: string): Reply => ({ fail: message.replace(/^\S+: /, '') || 'failed' });
  const firstLine = (message: string): string => message.split('\n')[0] ?? '';
  const turns = [...retried.map(firstLine).map(failing), ...rejected.slice(-MAX_REMINDERS).map(({ output }) => output)];
  const { text = '', ...rest } = last ?? {};
  if (last) return [...turns, Object.values(rest).some(Boolean) ? last : text];
  const fault = caught ?? failure;
  if (!fault || FAILURES_ON_ENTRY.includes(fault.code)) return turns;
  return [...turns, failing(caught?.input ?? firstLine(fault.message))];
}

/** Scopes are looked for around `entry`, which is where a pinned or imported run's workflow is now. */
async function lastReplyOf(
  visit: TracedStep,
  trace: Trace,
  entry: Entry,
  resolver: Resolver,
  blobs: Blobs,
): Promise<Reply | undefined> {
  const { finish, state } = visit;
  // An ask state has no output, and neither has one that `max_visits` kept from running.
  if (finish?.output === undefined) return undefined;
  const text = blobs.getText(finish.output);
  const reply = { text, task_files: filesOf(finish.move.tag === 'ask' ? finish.move.question.files : [], blobs) };
  const isScript = stateKind(state) === 'script';
  if (!isScript && readTurn([text], {}).meant.length > 0) return reply;

  const workflow = resolve(entry.scope.location, '../'.repeat(trace.rootScope.split('/').length - 1));
  const roots = { project: workflow, workflow };
  const scope = visit.scope === trace.rootScope ? entry.scope : await resolver.open(locate(roots, visit.scope));
  if (isScript && !mayEmit(scope.read(state))) return reply;
  const reading = readState(scope, state);
  const { saveAs, outputSchema } = reading.settings ?? {};
  const set = valuesOf(
    finish.saved?.filter(([name]) => name !== saveAs),
    blobs,
  );
  if (isScript ? followedSettings(reading, finish, blobs) : !needsTag(reading)) return { ...reply, set };
  const tags = tagsFor(finish, { roots, base: scope.base, written: await specifiersIn(scope, state, resolver) }, blobs);
  const outputCounts = reading.transitions === 'settings' || saveAs || outputSchema || manifestIfSound(scope)?.strict;
  return isScript && outputCounts ? { ...reply, emit: tags, set } : { ...reply, text: tags, set };
}

/** Whether a script's move came from `next` or from numbered order, which pass on its output. */
function followedSettings(
  { transitions, fallsThrough }: StateReading,
  { move, workers, output = '' }: EventOf<'step_finished'>,
  blobs: Blobs,
): boolean {
  const passed = move.tag === 'result' ? move.text : move.tag === 'goto' ? move.input : undefined;
  if (passed === undefined || workers.length > 0 || !(transitions === 'settings' || fallsThrough)) return false;
  return blobs.getText(passed).trim() === blobs.getText(output).trim();
}

/** Whether the prompt cannot go on without a tag. If its last message has none, the tag was in an earlier one. */
function needsTag({ fallsThrough, settings, opaque, transitions }: StateReading): boolean {
  return !opaque && !fallsThrough && transitions !== 'settings' && !implicitTag(settings?.allowed);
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

export function valuesOf(values: Values | undefined, blobs: Blobs): Record<string, unknown> | undefined {
  return values?.length
    ? Object.fromEntries(values.map(([name, value]) => [name, readValue(value, blobs)]))
    : undefined;
}

/** Only short texts are worth a place in a case. For the rest it is enough that a file of that name is there. */
export function filesOf(files: StoredFile[], blobs: Blobs): Files | undefined {
  const entries = files.map((file) => {
    const bytes = file.size <= MAX_KEPT_FILE_BYTES ? readFileSync(blobs.pathOf(file)) : undefined;
    return [file.source ?? file.name, bytes && isUtf8(bytes) ? bytes.toString() : 'left out'];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
