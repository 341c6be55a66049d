import { attempt } from '../../base/error.js';

export interface RoutineSettings {
  /** An IANA name. Cron lines, windows, facts and the budget's day are all in it. */
  timeZone: string;
  tickMs: number;
  /** For all routines together. 0 for no limit. */
  dailyBudgetUsd: number;
  /** Spans such as `07:00-10:00`, by a name in lower case. */
  windows: Map<string, string[]>;
  /** Added to `date`, `clock` and `time`. */
  facts: Record<string, string>;
  searxngUrl?: string;
}

/** `07:00-10:00` or `22-6`. */
export const SPAN: RegExp =
  /^\s*([01]?\d|2[0-3])(?::([0-5]\d))?\s*[-–]\s*([01]?\d|2[0-3]|24(?!:(?!00)))(?::([0-5]\d))?\s*$/;

export function defaultRoutineSettings(): RoutineSettings {
  const { timeZone = 'UTC' } = new Intl.DateTimeFormat().resolvedOptions();
  return {
    // With an empty TZ, Intl names a zone that it does not accept itself.
    timeZone: isTimeZone(timeZone) ? timeZone : 'UTC',
    tickMs: 60_000,
    dailyBudgetUsd: 5,
    windows: new Map([['commute', ['07:00-10:00', '16:00-19:00']]]),
    facts: {},
  };
}

export function areSpans(spans: string[]): boolean {
  return spans.length > 0 && spans.every((span) => SPAN.test(span));
}

export function isTimeZone(timeZone: string): boolean {
  return attempt(() => new Intl.DateTimeFormat('en', { timeZone })) !== undefined;
}
