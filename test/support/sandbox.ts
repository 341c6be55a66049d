import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { endTree } from '../../src/process/tree.js';

export const repository = fileURLToPath(new URL('../..', import.meta.url));
export const rayBin = join(repository, 'bin', 'ray.cjs');

export type Files = Record<string, string | Uint8Array>;

export interface Options {
  env?: Record<string, string | undefined>;
  cwd?: string;
  stdin?: string | Uint8Array;
  /** In a process group of its own. */
  detached?: boolean;
}

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Stdout, parsed. */
  // biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever was printed
  readonly json: any;
}

export interface Started {
  child: ChildProcess;
  exit: Promise<Exit>;
  stderr(): string;
}

/** A scratch HOME and project for one test, with none of the caller's environment. Removed when the test ends. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'ray-')));
  readonly home = join(this.root, 'home');
  readonly project = join(this.root, 'project');
  readonly env: Record<string, string | undefined> = {
    HOME: this.home,
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
  };
  private readonly children = new Set<ChildProcess>();

  constructor(files: Files = {}) {
    mkdirSync(this.home);
    mkdirSync(this.project);
    this.write(files);
    onTestFinished(async () => {
      const orphaning = this.children.size > 0;
      for (const child of this.children) child.kill('SIGKILL');
      // A killed ray leaves its steps running, and they all have this HOME.
      if (orphaning) await endTree({ mark: `HOME=${this.home}\0`, leaders: [] });
      rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  path(file: string): string {
    return resolve(this.project, file);
  }

  write(files: Files): void {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
    }
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8');
  }

  exists(file: string): boolean {
    return existsSync(this.path(file));
  }

  /** Runs the built CLI to its end. */
  ray(args: string[], options?: Options): Promise<Exit> {
    return this.startRay(args, options).exit;
  }

  startRay(args: string[], options?: Options): Started {
    return this.start(process.execPath, [rayBin, ...args], options);
  }

  start(command: string, args: string[], { env, cwd = '.', stdin, detached }: Options = {}): Started {
    const child = spawn(command, args, { cwd: this.path(cwd), env: { ...this.env, ...env }, detached });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    // A program that refuses its input exits without reading it.
    child.stdin.on('error', () => {}).end(stdin);
    this.children.add(child);
    const exit = new Promise<Exit>((done, fail) => {
      child.on('error', fail).on('close', (code) => {
        this.children.delete(child);
        const json = { get: () => JSON.parse(output.stdout || `"no stdout"`) };
        done(Object.defineProperty({ code, ...output }, 'json', json) as Exit);
      });
    });
    return { child, exit, stderr: () => output.stderr };
  }
}
