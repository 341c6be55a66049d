import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isFile } from '../../base/files.js';
import type { LibrarySkill, Skill } from './skill.js';

type Status = Pick<LibrarySkill, 'status' | 'reason'>;

/** Returns the way to tell whether skills can be used, which looks for each program once. */
export function statusChecker(env: NodeJS.ProcessEnv): (skill: Skill, enabled?: boolean) => Status {
  const found = new Map<string, boolean>();
  const isInstalled = (program: string): boolean => {
    if (!found.has(program)) found.set(program, isOnPath(program.trim(), env));
    return found.get(program) === true;
  };
  return ({ name, broken, requiresKey, requiresPrograms }: Skill, enabled?: boolean): Status => {
    if (broken) return { status: 'broken', reason: broken };
    if (enabled === false) return { status: 'disabled', reason: `Turn it on with: ray skill enable ${name}` };
    if (requiresKey && !(Object.hasOwn(env, requiresKey) && env[requiresKey])) {
      return { status: 'inert', reason: `It needs the environment variable ${requiresKey}, which is not set.` };
    }
    const missing = requiresPrograms.filter((choice) => !choice.split('|').some(isInstalled));
    if (missing.length === 0) return { status: 'ready' };
    return { status: 'unavailable', reason: `Not on the PATH: ${missing.join(', ').replaceAll('|', ' or ')}.` };
  };
}

function isOnPath(program: string, env: NodeJS.ProcessEnv): boolean {
  const extensions = process.platform === 'win32' ? ['', ...(env.PATHEXT ?? '.EXE').split(';')] : [''];
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.some((folder) => extensions.some((extension) => isExecutable(join(folder, program + extension))));
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return isFile(file);
  } catch {
    return false;
  }
}
