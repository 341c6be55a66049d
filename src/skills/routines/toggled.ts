import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { LibrarySkill } from '../format/skill.js';
import type { Library } from '../library/library.js';
import { readRecord } from '../library/records.js';

export interface ToggledSkills {
  /** Those that were turned on or off. */
  skills: LibrarySkill[];
  /** Whether a routine is enabled. One whose file is broken or away, as on another git branch, may come back. */
  mayFire: boolean;
  /** Where a change could make `mayFire` true. */
  folders: string[];
}

const enabledRecord = z.object({ enabled: z.literal(true) });

/** Reads only the skills that were ever enabled or disabled, since no other can fire. */
export function toggledSkills(library: Library): ToggledSkills {
  const folder = join(library.data, 'skill-data');
  // A missing folder cannot be watched.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const skills = new Map<string, LibrarySkill>();
  let enabledButMissing = false;
  for (const entry of readdirSync(folder)) {
    const file = join(folder, entry, 'switch.json');
    if (!existsSync(file)) continue;
    const skill = library.find(entry.replace(/\..*/, ''));
    if (skill?.enabled !== undefined) skills.set(skill.name, skill);
    else if (!skill && readRecord(file, enabledRecord)) enabledButMissing = true;
  }
  const enabled = [...skills.values()].filter((skill) => skill.enabled);
  // An edit can give these a schedule.
  const unscheduled = enabled.filter(({ routine, kind }) => !routine && kind !== 'service');
  return {
    skills: [...skills.values()],
    mayFire: enabledButMissing || enabled.some(({ routine, broken }) => routine || broken),
    folders: [folder, ...unscheduled.map((skill) => skill.folder ?? dirname(skill.file ?? ''))],
  };
}
