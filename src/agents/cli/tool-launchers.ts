import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ToolServer } from '../backend.js';

/**
 * A private script that starts a tool server. The server's variables may be secrets: on the CLI's command line every
 * user would see them, and in its environment the agent's shell would.
 */
export interface ToolLauncher {
  name: string;
  command: string;
  args: string[];
}

export async function withToolLaunchers<Result>(
  servers: ToolServer[],
  use: (launchers: ToolLauncher[]) => Promise<Result>,
): Promise<Result> {
  if (servers.length === 0) return use([]);
  const folder = await mkdtemp(join(tmpdir(), 'ray-tools-'));
  try {
    const launchers: ToolLauncher[] = [];
    for (const [index, server] of servers.entries()) {
      const file = join(folder, `${index}.cjs`);
      await writeFile(file, scriptFor(server), { mode: 0o600 });
      // The CLIs build tool names and configuration keys from the name.
      launchers.push({ name: server.name.replace(/[^\w-]/g, '_'), command: process.execPath, args: [file] });
    }
    return await use(launchers);
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

function scriptFor(server: ToolServer): string {
  return `const { command, args, env } = JSON.parse(${JSON.stringify(JSON.stringify(server))});
const options = { env: { ...process.env, ...env }, stdio: 'inherit', windowsHide: true };
const server = require('node:child_process').spawn(command, args, options);
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill(signal));
server.on('exit', (code) => process.exit(code ?? 1));
`;
}
