import { MIB } from '../../base/limits.js';
import type { Run } from '../../machine/run.js';
import type { Places } from '../../store/places.js';
import type { ZipLimits } from '../../workflow/archive/zip-entries.js';
import type { Engine } from '../engine/engine.js';

export const EXPORT_FORMAT = 1;
export const EXPORT_INDEX = 'export.json';
export const EXPORT_LIMITS: ZipLimits = { maxBytes: 4096 * MIB, maxEntries: 200_000 };

export interface Transfer {
  engine: Engine;
  places: Places;
  warn(message: string): void;
}

export interface ExportIndex {
  format: number;
  /** The folder in the archive that the run's scopes are relative to. */
  workflowRoot: string;
}

/** The name of every task folder that a run has used. An export numbers them in this order. */
export function tasksOf(run: Run): string[] {
  return [...run.agents.values()].flatMap(({ id, tasks }) => [
    id,
    ...Array.from({ length: tasks }, (_, n) => `${id}_task${n + 1}`),
  ]);
}
