import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { RayError } from '../../language/error.js';
import type { Ending, Environment, Launch, Supervisor } from '../../process/supervisor.js';
import { shortPath } from '../../workflow/files.js';
import type { Skill } from '../skill.js';
import { statusChecker } from '../status.js';
import type { Log, Secrets } from './secrets.js';

/** Where, and within what limits, a run's services are started. */
export interface ServiceOptions {
  supervisor: Supervisor;
  env: Environment;
  scratch(): string;
  startMs: number;
  callMs: number;
  /** By default the first of `docker` and `podman` that is on the PATH. */
  engine?: string;
}

export interface Definition {
  skill: Skill;
  secrets: Secrets;
  options: ServiceOptions;
}

/** One copy of a service, which may not be listening yet. */
export interface Launched {
  url: string;
  /** Missing for a service that ray did not start. */
  ended?: Promise<Ending>;
  /** Removes what only the start needed. */
  started?(): void;
  stop(): Promise<void>;
}

const CONTAINER_PORT = 8080;
const REMOVE_MS = 30_000;
/** The system may offer a port again before the service that was given it has bound it. */
const portsGiven: Set<number> = new Set();

export async function launch(definition: Definition, log: Log): Promise<Launched> {
  const { skill, secrets, options } = definition;
  const { url, image, command = '' } = skill.service ?? {};
  if (url) return { url, stop: async (): Promise<void> => {} };
  const port = await freePort();
  if (image) return launchContainer(definition, image, port, log);
  const [program = '', ...args] = [command].flat();
  const env = { ...options.env, HOST: '127.0.0.1', ...secrets.values, PORT: String(port) };
  return start(definition, { command: program, args, shell: typeof command === 'string', env }, port, log);
}

function launchContainer(definition: Definition, image: string, port: number, log: Log): Launched {
  const { skill, options } = definition;
  const engine = options.engine ?? findEngine(definition);
  const name = `ray-${skill.name.replace(/[^\w-]/g, '_')}-${randomBytes(6).toString('hex')}`;
  // In a file, the values are neither on a command line nor in the environment of the engine's client.
  const envFile = join(options.scratch(), `${name}.env`);
  writeFileSync(envFile, envFileText(definition), { mode: 0o600 });
  const run = ['run', '--rm', '--name', name, '--publish', `127.0.0.1:${port}:${CONTAINER_PORT}`];
  const keeper = [join(import.meta.dirname, 'container-keeper.js'), String(process.pid), name, engine];
  const args = [...keeper, ...run, '--env-file', envFile, '--', image];
  const client = start(definition, { command: process.execPath, args, env: options.env }, port, log);
  const started = (): void => rmSync(envFile, { force: true });
  return {
    ...client,
    started,
    async stop(): Promise<void> {
      // Ending the client does not end a container that ignores the signal.
      const removal = { command: engine, args: ['rm', '--force', name], cwd: folderOf(skill), env: options.env };
      const signal = AbortSignal.timeout(REMOVE_MS);
      await options.supervisor.run({ ...removal, idleMs: 0, signal, onStdout(): void {} });
      await client.stop();
      started();
    },
  };
}

function start(
  { skill, options }: Definition,
  program: Pick<Launch, 'command' | 'args' | 'shell' | 'env'>,
  port: number,
  log: Log,
): Launched {
  const stop = new AbortController();
  const write = (text: string): void => log.add(text);
  const output = { onStdout: write, onStderr: write };
  const ended = options.supervisor.run({ ...program, ...output, cwd: folderOf(skill), idleMs: 0, signal: stop.signal });
  void ended.then(() => portsGiven.delete(port));
  return {
    url: `http://127.0.0.1:${port}`,
    ended,
    async stop(): Promise<void> {
      stop.abort();
      await ended;
    },
  };
}

function findEngine({ skill, options }: Definition): string {
  const check = statusChecker(options.env);
  const engine = ['docker', 'podman'].find(
    (program) => check({ ...skill, requiresKey: undefined, requiresPrograms: [program] }).status === 'ready',
  );
  if (engine) return engine;
  const wayOut = 'Install one, or give the skill a command: in place of its image:.';
  throw new RayError('unavailable', `the service ${skill.name} needs docker or podman on the PATH. ${wayOut}`);
}

function envFileText({ skill, secrets }: Definition): string {
  const lines = Object.entries({ ...secrets.values, PORT: CONTAINER_PORT }).map(([name, value]) => {
    if (!/[\r\n]/.test(String(value))) return `${name}=${value}\n`;
    const file = shortPath(join(folderOf(skill), '.env'));
    throw new RayError('invalid', `${file}: ${name} has several lines, which a container cannot be given. Use base64.`);
  });
  return lines.join('');
}

function folderOf({ folder, file = '.' }: Skill): string {
  return folder ?? dirname(file);
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  if (portsGiven.has(port)) return freePort();
  portsGiven.add(port);
  return port;
}
