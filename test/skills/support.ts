import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Library } from '../../src/skills/library/library.js';
import { writeZip } from '../../src/workflow/archive/zip.js';
import { type Files, Sandbox } from '../support/sandbox.js';

export function skillText(keys: string, body = 'Do it well.') {
  return `---\n${keys}\n---\n\n${body}\n`;
}

/** A sandbox whose sources are a folder of repositories and, if one is given, a loopback ClawHub. */
export class SkillBox extends Sandbox {
  readonly data = join(this.home, 'data');
  readonly installed = join(this.data, 'skills');
  readonly settings = { gitUrl: `file://${this.root}/git`, clawHubUrl: '', maxZipBytes: 5 << 20, timeoutMs: 60_000 };

  constructor(files: Files = {}) {
    super(files);
    this.env.RAYMOND_HOME = this.home;
    mkdirSync(join(this.root, 'starters'), { recursive: true });
    this.configure({});
  }

  configure(changes: Partial<SkillBox['settings']>) {
    const { gitUrl, clawHubUrl, maxZipBytes, timeoutMs } = Object.assign(this.settings, changes);
    const keys = `git_url = "${gitUrl}"\nclawhub_url = "${clawHubUrl}"\nmax_zip_size = ${maxZipBytes}\ntimeout = ${timeoutMs / 1000}`;
    this.write({ [join(this.home, 'config.toml')]: `[raymond.skills]\n${keys}\n` });
  }

  /** In this process, with only the starters that the test writes to `../starters/`. */
  library(env = {}) {
    return new Library({ data: this.data, project: this.project, env, starters: join(this.root, 'starters') });
  }

  names() {
    return this.library()
      .list()
      .map((skill) => skill.name);
  }

  skill(...args: string[]) {
    return this.ray(['skill', ...args]);
  }

  /** Commits files to a repository, and returns the commit. */
  commit(repository: string, files: Files, author = 'author-one', date = '2024-01-02T03:04:05+00:00') {
    const cwd = join(this.root, 'git', repository);
    mkdirSync(cwd, { recursive: true });
    this.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [join(cwd, file), text])));
    const identity = ['-c', `user.name=${author}`, '-c', 'user.email=author@example.invalid'];
    const git = (...args: string[]) => execFileSync('git', [...identity, ...args], { cwd, env: this.env }).toString();
    git('-c', 'init.defaultBranch=main', 'init', '-q');
    git('add', '-A');
    git('commit', '-qm', 'Change', '--date', date);
    return git('rev-parse', 'HEAD').trim();
  }

  async zip(name: string, files: Files) {
    const sources = Object.entries(files).map(([file, content]) => ({ name: file, content }));
    await writeZip(sources, this.path(name));
    return readFileSync(this.path(name));
  }
}

/** A server on loopback for the length of a test. Returns its address. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
