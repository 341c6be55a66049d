// What ray remembers about a skill: where it came from, and whether the user turned it on or off.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { attempt } from '../../base/error.js';
import { writeWhole } from '../../base/files.js';
import { InstallRecord } from '../format/install-record.js';
import { type LibrarySkill, STARTER_SOURCE } from '../format/skill.js';

/** In the skill's folder, so that one rename installs both. */
export const INSTALL_FILE = '.ray-install.json';
const ENABLED_FILE = 'switch.json';

type SkillCopy = Pick<LibrarySkill, 'dataDir' | 'file' | 'folder' | 'install'>;

const enabledRecord: z.ZodMiniType<{ enabled: boolean; copy: string }> = z.object({
  version: z.literal(1),
  enabled: z.boolean(),
  copy: z.string(),
});

export function readInstall(folder: string): InstallRecord | undefined {
  return readRecord(join(folder, INSTALL_FILE), InstallRecord);
}

/** Disabling applies to any skill of this name. Enabling applies only to the copy that the user saw. */
export function readEnabled(skill: SkillCopy): boolean | undefined {
  const record = readRecord(join(skill.dataDir, ENABLED_FILE), enabledRecord);
  return record?.enabled && record.copy !== copyOf(skill) ? undefined : record?.enabled;
}

/** `undefined` forgets the choice. */
export function writeEnabled(skill: SkillCopy, enabled: boolean | undefined): void {
  const file = join(skill.dataDir, ENABLED_FILE);
  if (enabled === undefined) rmSync(file, { force: true });
  else writeWhole(file, `${JSON.stringify({ version: 1, enabled, copy: copyOf(skill) })}\n`);
}

/** Undefined if the file is missing or holds something else: what is lost then is never the user's own work. */
export function readRecord<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  if (!existsSync(file)) return undefined;
  return attempt(() => z.parse(schema, JSON.parse(readFileSync(file, 'utf8'))));
}

function copyOf({ file, folder, install }: SkillCopy): string {
  const installed = install && install.source !== STARTER_SOURCE ? ` ${install.installedAt}` : '';
  return `${folder ?? file}${installed}`;
}
