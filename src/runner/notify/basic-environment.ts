// The reduced environment for a notification command that is sent by a process of another project.
import type { Environment } from '../../process/supervisor.js';

const BASIC: RegExp =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|PWD|LANG|LC_\w+|TZ|TMPDIR|TE?MP|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|APPDATA)$/i;

/** What any program needs, and nothing that belongs to one project. */
export function basicEnvironment(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => BASIC.test(name)));
}

export function namesOtherVariable(command: string): boolean {
  const uses = [...command.matchAll(/(?:\$\{?|%(?=\w+%))([a-z_]\w*)/gi)];
  return uses.some(([, name = '']) => !BASIC.test(name));
}
