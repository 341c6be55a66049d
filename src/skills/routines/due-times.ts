// When a routine is due. Nothing here reads a clock or a file.
import { Cron } from 'croner';
import { messageOf } from '../../base/error.js';
import { didYouMean } from '../../language/states/suggest.js';
import type { Routine } from '../format/skill.js';
import { factNames, wallClock } from './facts.js';
import { type RoutineSettings, SPAN } from './settings.js';
import type { RoutineState } from './state.js';

const MINUTE_MS = 60_000;
/** A cron time that was missed, as by a restart or a laptop's sleep, is made up for within this long. */
const CATCH_UP_MS: number = 60 * MINUTE_MS;
const MAX_RETRY_DELAY_MS: number = 15 * MINUTE_MS;

/** The problem with each frontmatter key. A message is written to follow the key's name. */
export function routineProblems(routine: Routine, settings: RoutineSettings): Map<string, string> {
  const problems = new Map<string, string>();
  const fault = routine.cron && cronFault(routine.cron);
  if (fault) problems.set('cron', fault);
  const windows = ['any', ...settings.windows.keys()];
  if (!windows.includes(routine.window.toLowerCase()))
    problems.set('window', unknown(routine.window, windows, 'windows'));
  const facts = factNames(settings);
  const unknownFact = routine.context?.find((name) => !facts.some((fact) => fact.toLowerCase() === name.toLowerCase()));
  if (unknownFact) problems.set('context', unknown(unknownFact, facts, 'facts'));
  return problems;
}

/** The first time of a cron line after `after`. A bad line has none. */
export function nextCron(line: string | undefined, after: number, timeZone: string): number | undefined {
  return line === undefined || cronFault(line) ? undefined : cronOf(line, timeZone).nextRun(new Date(after))?.getTime();
}

/** The cron time that is due at `now`, if there is one that is neither dealt with nor too long ago. */
export function dueCron({ cron }: Routine, state: RoutineState, now: number, timeZone: string): number | undefined {
  if (!state.cron || state.cron.line !== cron) return undefined;
  const time = nextCron(cron, Math.max(state.cron.through, now - CATCH_UP_MS), timeZone);
  return time !== undefined && time <= now ? time : undefined;
}

/** The first moment from `now` on at which a tick would pick the routine. */
export function nextDueTime(
  routine: Routine,
  state: RoutineState,
  now: number,
  settings: RoutineSettings,
): number | undefined {
  if (routine.cronOnly) return undefined;
  const cooldownEnd = state.last ? state.last.at + routine.cooldownMs : now;
  const retryAt = state.triedAt === undefined ? now : state.triedAt + Math.min(routine.cooldownMs, MAX_RETRY_DELAY_MS);
  return nextInWindow(routine.window.toLowerCase(), Math.max(now, cooldownEnd, retryAt), settings);
}

/** Ticks fall on multiples of their length, so that a restart does not move them. */
export function nextTick(from: number, { tickMs }: RoutineSettings): number {
  return Math.ceil(from / tickMs) * tickMs;
}

export function nextFiring(
  routine: Routine,
  state: RoutineState,
  now: number,
  settings: RoutineSettings,
): number | undefined {
  const turn = nextDueTime(routine, state, now, settings);
  const cron = nextCron(routine.cron, Math.max(now, state.cron?.through ?? now), settings.timeZone);
  return turn === undefined ? cron : Math.min(nextTick(turn, settings), cron ?? Number.POSITIVE_INFINITY);
}

function cronOf(line: string, timezone: string): Cron {
  // By croner's default, `30 1,13 * * *` would fire twice in the hour that a clock change repeats.
  return new Cron(line, { timezone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard', sloppyRanges: true });
}

function cronFault(line: string): string | undefined {
  const example = 'Write minute, hour, day, month and weekday, as in "30 8 * * mon-fri".';
  // croner would take a text with a colon for a date.
  if (!/^(?:@\w+|[^\s:]+(?:\s+[^\s:]+){4,5})$/.test(line)) return `must have 5 or 6 fields. ${example}`;
  try {
    return cronOf(line, 'UTC').nextRun(new Date(0)) ? undefined : 'names a day that never comes.';
  } catch (error) {
    return `cannot be read: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}. ${example}`;
  }
}

function nextInWindow(name: string, from: number, { windows, timeZone }: RoutineSettings): number | undefined {
  if (name === 'any') return from;
  const spans = windows.get(name)?.map(minutesOf) ?? [];
  if (spans.length === 0) return undefined;
  for (let at = from; ; ) {
    const { minute } = wallClock(at, timeZone);
    const since = (start: number, time: number): number => (time - start + 1440) % 1440;
    if (spans.some(([start, end]) => since(start, minute) < (since(start, end) || 1440))) return at;
    // The clocks may change on the way, on any quarter of an hour.
    const wait = Math.min(15 - (minute % 15), ...spans.map(([start]) => since(minute, start)));
    at = (Math.floor(at / MINUTE_MS) + wait) * MINUTE_MS;
  }
}

function minutesOf(span: string): [number, number] {
  const [, startHour, startMinute = 0, endHour, endMinute = 0] = SPAN.exec(span) ?? [];
  return [Number(startHour) * 60 + Number(startMinute), Number(endHour) * 60 + Number(endMinute)];
}

function unknown(name: string, known: string[], table: string): string {
  const hint = didYouMean(name, known) || ` Use ${known.join(', ')}, or add it under [raymond.routines.${table}].`;
  return `names ${name}, which is not in the settings.${hint}`;
}
