import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RayError } from '../../base/error.js';
import { shortPath } from '../../base/files.js';
import { statusChecker } from '../format/status.js';
import { folderOf, type Launched, type ServiceDefinition, type Start } from './definition.js';

const CONTAINER_PORT = 8080;
/** Docker's client reads no longer line of an env file. */
const MAX_LINE_BYTES = 65_536;

/** Runs the engine's client in the foreground, so that its output is the log and its exit the container's. */
export function launchContainer(definition: ServiceDefinition, port: number, start: Start): Launched {
  const { skill, options } = definition;
  const engine = options.engine ?? findEngine(definition);
  const name = `ray-${skill.name.replace(/[^\w-]/g, '_')}-${randomBytes(6).toString('hex')}`;
  // In a file, the values are neither on a command line nor in the environment of the client.
  const envFile = join(options.scratch(), `${name}.env`);
  writeFileSync(envFile, envFileText(definition), { mode: 0o600 });
  const remover = startRemover(definition, engine, name);
  const flags = ['--rm', '--name', name, '--publish', `127.0.0.1:${port}:${CONTAINER_PORT}`, '--env-file', envFile];
  const args = ['run', ...flags, '--', skill.service?.image ?? ''];
  const client = start({ command: engine, args, env: options.env });
  let exists = false;
  const started = (): void => {
    exists = true;
    remover.settle();
    rmSync(envFile, { force: true });
  };
  return {
    ...client,
    started,
    async stop(): Promise<void> {
      // A client that is still pulling would create the container after its removal.
      if (!exists) {
        await client.stop();
        started();
      }
      await remover.remove();
      await client.stop();
    },
  };
}

/** Outside the supervisor, which would end it along with the run's processes before it had done its work. */
function startRemover(
  { options }: ServiceDefinition,
  engine: string,
  name: string,
): { settle(): void; remove(): Promise<unknown> } {
  const args = [join(import.meta.dirname, 'container-remover.js'), engine, name, String(options.startMs)];
  const env = { ...options.env, RAYMOND_LINEAGE: undefined };
  const child = spawn(process.execPath, args, {
    env,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  const gone = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
  child.stdin.on('error', () => {});
  return {
    settle: (): void => void child.stdin.write('.'),
    remove(): Promise<unknown> {
      child.stdin.end();
      return gone;
    },
  };
}

function findEngine({ skill, options }: ServiceDefinition): string {
  const check = statusChecker(options.env);
  const engine = ['docker', 'podman'].find(
    (program) => check({ ...skill, requiresKey: undefined, requiresPrograms: [program] }).status === 'ready',
  );
  if (engine) return engine;
  const advice = 'Install one, or give the skill a command in place of its image.';
  throw new RayError('unavailable', `the service ${skill.name} needs docker or podman on the PATH. ${advice}`);
}

function envFileText({ skill, secrets }: ServiceDefinition): string {
  const lines = Object.entries({ ...secrets.values, PORT: CONTAINER_PORT }).map(([name, value]) => {
    const line = `${name}=${value}\n`;
    const refuse = (fault: string, advice: string): never => {
      const file = shortPath(join(folderOf(skill), '.env'));
      throw new RayError('invalid', `${file}: ${name} ${fault}, which a container cannot be given. ${advice}`);
    };
    if (/[\r\n]/.test(String(value))) refuse('has several lines', 'Use base64.');
    if (Buffer.byteLength(line) > MAX_LINE_BYTES) refuse('is over 64 KiB', 'Split it.');
    return line;
  });
  return lines.join('');
}
