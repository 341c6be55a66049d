import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { launchContainer } from './container.js';
import { folderOf, type Launched, type Program, type ServiceDefinition } from './definition.js';
import type { Log } from './secrets.js';

/** The system may offer a port again before the service that was given it has bound it. */
const assignedPorts: Set<number> = new Set();

export async function launch(definition: ServiceDefinition, log: Log): Promise<Launched> {
  const { skill, secrets, options } = definition;
  const { url, image, command = '' } = skill.service ?? {};
  if (url) return { url, stop: async (): Promise<void> => {} };
  const port = await freePort();
  if (image) return launchContainer(definition, port, (client) => start(definition, client, port, log));
  const [program = '', ...args] = [command].flat();
  const env = { ...options.env, HOST: '127.0.0.1', ...secrets.values, PORT: String(port) };
  return start(definition, { command: program, args, shell: typeof command === 'string', env }, port, log);
}

function start({ skill, options }: ServiceDefinition, program: Program, port: number, log: Log): Launched {
  const stop = new AbortController();
  const write = (text: string): void => log.add(text);
  const output = { onStdout: write, onStderr: write };
  const ended = options.supervisor.run({ ...program, ...output, cwd: folderOf(skill), idleMs: 0, signal: stop.signal });
  void ended.then(() => assignedPorts.delete(port));
  return {
    url: `http://127.0.0.1:${port}`,
    ended,
    async stop(): Promise<void> {
      stop.abort();
      await ended;
    },
  };
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  if (assignedPorts.has(port)) return freePort();
  assignedPorts.add(port);
  return port;
}
