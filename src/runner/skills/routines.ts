import { defaultRoutineSettings, type RoutineSettings } from '../../skills/routines/settings.js';
import type { Config } from '../config/schema.js';

export function routinesFor({ routines = {} }: Config): RoutineSettings {
  const usual = defaultRoutineSettings();
  const windows = Object.entries(routines.windows ?? {}).map(([name, spans]) => [name.toLowerCase(), spans] as const);
  return {
    timeZone: routines.time_zone ?? usual.timeZone,
    tickMs: routines.tick ? Math.round(routines.tick) * 1000 : usual.tickMs,
    dailyBudgetUsd: routines.daily_budget ?? usual.dailyBudgetUsd,
    windows: new Map([...usual.windows, ...windows]),
    facts: routines.facts ?? usual.facts,
    searxngUrl: routines.searxng_url || undefined,
  };
}
