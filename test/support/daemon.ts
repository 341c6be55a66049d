import { expect } from 'vitest';
import type { Options, Sandbox, Started } from './sandbox.js';

export interface Reply {
  status: number;
  headers: Headers;
  /** Parsed, if it is JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever was sent
  body: any;
}

/** `ray serve` of the built CLI on a free port, unless `args` name one. It is killed when the test ends. */
export async function startDaemon(sandbox: Sandbox, args: string[] = [], options?: Options): Promise<TestDaemon> {
  const started = sandbox.startRay(['serve', '--port', '0', ...args], options);
  const url = await new Promise<string>((resolve, reject) => {
    started.child.stderr?.on('data', () => {
      const port = /listening on http:\/\/\S+:(\d+)\n/.exec(started.stderr())?.[1];
      if (port) resolve(`http://127.0.0.1:${port}`);
    });
    started.exit.then(({ stderr }) => reject(new Error(`ray serve ended: ${stderr}`)), reject);
  });
  return new TestDaemon(url, started);
}

export class TestDaemon {
  /** Sent with every request. */
  readonly headers: Record<string, string> = {};
  readonly url: string;
  readonly process: Started;

  constructor(url: string, process: Started) {
    this.url = url;
    this.process = process;
  }

  /** A body that is not text or a form is sent as JSON. */
  async send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Reply> {
    const raw = body === undefined || typeof body === 'string' || body instanceof FormData;
    const response = await fetch(this.url + path, {
      method,
      headers: { ...(raw ? {} : { 'Content-Type': 'application/json' }), ...this.headers, ...headers },
      body: raw ? body : JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = text && response.headers.get('Content-Type')?.startsWith('application/json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  get(path: string, headers?: Record<string, string>): Promise<Reply> {
    return this.send('GET', path, undefined, headers);
  }

  post(path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply> {
    return this.send('POST', path, body, headers);
  }

  /** Starts a run, and gives its id. */
  async start(workflowId: string, fields: object = {}): Promise<string> {
    const reply = await this.post('/runs', { workflow_id: workflowId, ...fields });
    expect(reply).toMatchObject({ status: 201 });
    return reply.body.run_id;
  }

  /** Waits until a run has a status, and gives the run. */
  async until(runId: string, status: string): Promise<Reply['body']> {
    await expect.poll(async () => (await this.get(`/runs/${runId}`)).body).toMatchObject({ status });
    return (await this.get(`/runs/${runId}`)).body;
  }

  /** Waits for a run's oldest open ask. */
  async ask(runId: string): Promise<Reply['body']> {
    await this.until(runId, 'asking');
    return (await this.get(`/runs/${runId}/pending-asks`)).body[0];
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Started['exit'] {
    this.process.child.kill(signal);
    return this.process.exit;
  }
}
