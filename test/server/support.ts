import { request } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { startDaemon, type TestDaemon } from '../support/daemon.js';
import { type Files, Sandbox } from '../support/sandbox.js';

/** A package in the root `flows`. */
export function flow(id: string, states: Files, manifest = `name: ${id}\n`): Files {
  const files = { 'workflow.yaml': manifest, ...states };
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`flows/${id}/${name}`, content]));
}

/** Asks, then appends the run and its answer to `answers.txt`. */
export function asking(id: string, attributes = '', more: Files = {}): Files {
  return flow(id, {
    '1_ASK.sh': `echo '<ask next="2_END" ${attributes}>Go on?</ask>'`,
    '2_END.sh': 'echo "$RAYMOND_WORKFLOW_ID $RAYMOND_INPUT" >> answers.txt; echo "<result>got $RAYMOND_INPUT</result>"',
    ...more,
  });
}

/** Its first step lasts until the file `go` exists, or the sandbox is gone. */
export const GATED = flow('gated', {
  '1_WAIT.sh': 'echo "$RAYMOND_WORKFLOW_ID $$" >> began.txt; while [ ! -e go ] && [ -d flows ]; do sleep 0.5; done',
  '2_ASK.sh': 'echo "<ask>Go on?</ask>"',
  '3_END.sh': 'echo "$RAYMOND_WORKFLOW_ID $RAYMOND_INPUT" >> answers.txt; echo "<result>got $RAYMOND_INPUT</result>"',
});

export async function serving(files: Files, args: string[] = []) {
  const sandbox = new Sandbox(files);
  const start = (...more: string[]) => startDaemon(sandbox, ['--root', 'flows', ...args, ...more]);
  return { sandbox, start, daemon: await start() };
}

export function linesOf(sandbox: Sandbox, file: string): string[] {
  return sandbox.exists(file) ? sandbox.read(file).split('\n').filter(Boolean) : [];
}

export async function askPath(daemon: TestDaemon, runId: string): Promise<string> {
  return `/runs/${runId}/asks/${(await daemon.ask(runId)).ask_id}`;
}

/** Polls a run's first agent. */
export const agentOf = (daemon: TestDaemon, runId: string) =>
  expect.poll(async () => (await daemon.get(`/runs/${runId}`)).body.agents?.[0]);

/** Collects a stream's events as they come. */
export async function listen(daemon: TestDaemon, path: string, lastId?: string) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const headers: Record<string, string> = lastId ? { 'Last-Event-ID': lastId } : {};
  const response = await fetch(daemon.url + path, { headers, signal: stop.signal });
  // biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever was sent
  const events: any[] = [];
  const read = async () => {
    let rest = '';
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const frames = (rest + text).split('\n\n');
      rest = frames.pop() ?? '';
      for (const frame of frames) {
        const [, id, data] = /^id: (.+)\ndata: (.+)$/s.exec(frame) ?? [];
        if (data) events.push({ id, ...JSON.parse(data) });
      }
    }
    return events;
  };
  const ended = read();
  ended.catch(() => {});
  return { status: response.status, events, ended, types: () => events.map(({ type }) => type) };
}

/** `fetch` will not send a Host of the caller's choice. */
export function statusWithHost(daemon: TestDaemon, host: string): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const call = request(`${daemon.url}/runs`, { headers: { ...daemon.headers, Host: host } });
    call.on('response', (response) => resolve(response.resume().statusCode));
    call.on('error', reject).end();
  });
}
