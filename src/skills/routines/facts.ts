// The date, the time and the config's own facts, which a routine gets as context.
import type { RoutineSettings } from './settings.js';

export interface WallClock {
  /** `2027-03-14` */
  day: string;
  weekday: string;
  /** `09:05` */
  clock: string;
  /** Since midnight. */
  minute: number;
}

export type Facts = Record<string, string>;

const formats: Map<string, Intl.DateTimeFormat> = new Map();

export function wallClock(at: number, timeZone: string): WallClock {
  const two = '2-digit';
  const shape = { weekday: 'long', year: 'numeric', month: two, day: two, hour: two, minute: two } as const;
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { ...shape, hourCycle: 'h23', timeZone });
  formats.set(timeZone, format);
  const parts = Object.fromEntries(format.formatToParts(at).map(({ type, value }) => [type, value]));
  return {
    day: `${parts.year}-${parts.month}-${parts.day}`,
    weekday: String(parts.weekday),
    clock: `${parts.hour}:${parts.minute}`,
    minute: Number(parts.hour) * 60 + Number(parts.minute),
  };
}

/** The facts about now: those that `names` chooses, or all. */
export function factsAt(at: number, { timeZone, facts }: RoutineSettings, names?: string[]): Facts {
  const { day, weekday, clock, minute } = wallClock(at, timeZone);
  const all = { date: `${weekday} ${day}`, clock: `${clock} ${timeZone}`, time: partOfDay(minute / 60), ...facts };
  const chosen = names?.map((name) => name.toLowerCase());
  return Object.fromEntries(Object.entries(all).filter(([name]) => chosen?.includes(name.toLowerCase()) ?? true));
}

export function factNames(settings: RoutineSettings): string[] {
  return Object.keys(factsAt(0, settings));
}

function partOfDay(hour: number): string {
  if (hour < 5 || hour >= 22) return 'night';
  return hour < 12 ? 'morning' : hour < 17 ? 'afternoon' : 'evening';
}
