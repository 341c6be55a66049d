// Stands in for the `docker run` and `docker rm` of Docker's reference. A container is the process that the image
// names. As with a real engine it is no child of the client, and has only the variables that it was given.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const { ENGINE_HOME } = process.env;
const args = process.argv.slice(2);
appendFileSync(join(ENGINE_HOME, 'calls'), `${JSON.stringify({ args, env: process.env })}\n`);
const [flag, value] = [{ type: 'boolean' }, { type: 'string' }];
const options = { rm: flag, force: flag, volumes: flag, name: value, publish: value, 'env-file': value };
const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
const [verb, subject] = positionals;
const record = join(ENGINE_HOME, values.name ?? subject);

if (verb === 'rm') remove();
else run();

function remove() {
  if (!existsSync(record)) return console.error(`Error response from daemon: No such container: ${subject}`);
  process.kill(Number(readFileSync(record, 'utf8')), 'SIGKILL');
  rmSync(record, { force: true });
  console.log(subject);
}

function run() {
  const program = join(ENGINE_HOME, `${subject}.mjs`);
  if (!existsSync(program)) {
    console.error(`Unable to find image '${subject}:latest' locally`);
    process.exit(125);
  }
  const lines = readFileSync(values['env-file'], 'utf8').split('\n').filter(Boolean);
  const env = Object.fromEntries(lines.map((line) => /^([^=]+)=(.*)$/.exec(line).slice(1)));
  const [, port] = new RegExp(`^127.0.0.1:(\\d+):${env.PORT}$`).exec(values.publish);
  const daemon = `const child = require('node:child_process').spawn(process.execPath, [process.argv[1]], { detached: true, stdio: 'ignore' });
    child.unref(); console.log(child.pid);`;
  writeFileSync(record, execFileSync(process.execPath, ['-e', daemon, program], { env: { ...env, PORT: port } }));
  setInterval(() => existsSync(record) || process.exit(137), 50);
}
