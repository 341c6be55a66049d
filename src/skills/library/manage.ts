import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { RayError } from '../../base/error.js';
import { shortPath } from '../../base/files.js';
import { writeZip, type ZipSource } from '../../workflow/archive/zip.js';
import { filesOf, isSecret } from '../format/contents.js';
import { type LibrarySkill, SKILL_FILE } from '../format/skill.js';
import { withScratch } from '../sources/fetch.js';
import { removeWhole } from './commit.js';
import type { Library } from './library.js';
import { writeEnabled } from './records.js';
import { restoreStarter } from './starters.js';

/** Removes a skill from the user's library. Its memory and data stay, for when it comes back. */
export function uninstallSkill(library: Library, name: string): LibrarySkill {
  const copies = library.installed(name);
  const skill = copies[0] ?? library.get(name);
  if (copies.length === 0) {
    const advice = `Delete it there, or run: ray skill disable ${skill.name}`;
    const where = shortPath(skill.folder ?? skill.file ?? '');
    throw new RayError('conflict', `${skill.name} belongs to the ${skill.place}, at ${where}. ${advice}`);
  }
  for (const { folder, file } of copies) removeWhole(library.folder, folder ?? file ?? '');
  writeEnabled(skill, undefined);
  return skill;
}

/** Puts a starter back as it ships, even if it was uninstalled. */
export function resetSkill(library: Library, name: string): LibrarySkill {
  restoreStarter(library.folder, library.starters, name);
  return library.installed(name)[0] ?? library.get(name);
}

/** A zip that `importZip` and `installSkills` take. `leftOut` names the `.env` files that it lacks. */
export function exportSkill(
  library: Library,
  name: string,
): Promise<{ fileName: string; bytes: Buffer; leftOut: string[] }> {
  return withScratch(async (scratch) => {
    const skill = library.get(name);
    const isSection = !skill.folder && skill.place === 'repository' && basename(skill.file ?? '') === 'AGENTS.md';
    const files = isSection ? [] : filesOf(skill);
    const sources: ZipSource[] = isSection
      ? [{ name: SKILL_FILE, content: skillFileOf(skill) }]
      : files.filter((file) => !isSecret(file));
    const zip = join(scratch, 'export.zip');
    await writeZip(
      sources.map((source) => ({ ...source, name: `${skill.name}/${source.name}` })),
      zip,
    );
    const leftOut = files.filter(isSecret).map((file) => file.name);
    return { fileName: `${skill.name}.zip`, bytes: readFileSync(zip), leftOut };
  });
}

/** The text of a `SKILL.md` for a skill that has no folder. */
export function skillFileOf({ name, description, frontmatter, body }: LibrarySkill): string {
  const keys = Object.entries({ name, description, ...frontmatter });
  const header = keys.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join('');
  return `---\n${header}---\n\n${body}\n`;
}
