import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { TESTED_VERSIONS } from '../../agents/versions.js';
import { writeWhole } from '../../base/files.js';
import { uniqueBy } from '../../base/unique-by.js';
import { PROJECT_FOLDER } from '../../runner/config/config.js';
import { type LibrarySkill, SKILL_FILE } from '../../skills/format/skill.js';
import { skillFileOf } from '../../skills/library/manage.js';
import type { Places } from '../../store/places.js';
import type { Files } from './case-schema.js';

/** Where one case runs, apart from the user's runs, config and project. */
export interface Scratch {
  root: string;
  project: string;
  places: Places;
  bin: string;
}

export function makeScratch(places: Places, skills: LibrarySkill[]): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ray-test-')));
  const [project, state, bin] = [join(root, 'project'), join(root, 'state'), join(root, 'bin')];
  mkdirSync(join(project, PROJECT_FOLDER, 'skills'), { recursive: true });
  linkSkills(skills, join(project, PROJECT_FOLDER, 'skills'));
  writeAgentBlockers(bin);
  return { root, project, bin, places: { ...places, state, config: root } };
}

/** For scripts, so that a `ray` or an agent CLI that they start stays in the test as well. */
export function environmentIn({ places, bin }: Scratch, given: Record<string, string> = {}): Record<string, string> {
  const path = given.PATH ?? process.env.PATH ?? '';
  return { ...given, RAYMOND_STATE_DIR: places.state, PATH: `${bin}${delimiter}${path}` };
}

export function removeScratch({ root }: Scratch): void {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}

/** Returns the paths, in the order of `files`. */
export function writeFiles(folder: string, files: Files = {}): string[] {
  return Object.entries(files).map(([name, content]) => {
    const path = join(folder, name);
    writeWhole(path, content);
    return path;
  });
}

/** Makes the project's skills visible in the scratch project, which would otherwise see only the user's own library. */
function linkSkills(skills: LibrarySkill[], to: string): void {
  // A broken skill is listed after the one that its name stands for.
  for (const skill of uniqueBy(skills, ({ name }) => name)) {
    if (skill.place === 'user') continue;
    if (skill.folder) symlinkSync(skill.folder, join(to, skill.name), 'junction');
    else writeWhole(join(to, skill.name, SKILL_FILE), skillFileOf(skill));
  }
}

function writeAgentBlockers(bin: string): void {
  mkdirSync(bin);
  for (const name of Object.keys(TESTED_VERSIONS)) {
    const message = `ray test does not start ${name}. Give this script a reply in the case.`;
    writeFileSync(join(bin, name), `#!/bin/sh\necho '${message}' >&2\nexit 1\n`, { mode: 0o755 });
    writeFileSync(join(bin, `${name}.cmd`), `@echo ${message} 1>&2\r\n@exit /b 1\r\n`);
  }
}
