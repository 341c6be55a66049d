import { appendFileSync, openSync } from 'node:fs';
import { messageOf, RayError } from '../../language/error.js';
import type { Verdict } from '../../machine/ask.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Settings } from '../../machine/setup.js';
import type { CallOptions, Ray } from '../../runner/ray.js';
import { type Asking, type Report, whyNotApplied } from '../../runner/views/report.js';
import { onTerminal, print, printJson, say } from '../output.js';
import { type RunFlags, settingsFrom } from './flags.js';
import { readAttachments, readInput } from './input.js';
import { Progress } from './progress.js';

/** Starts or resumes a run, and ends with the exit code and stdout of the protocol. */
export async function drive(ray: Ray, workflow: string | undefined, flags: RunFlags): Promise<void> {
  if (flags.onAsk === 'prompt' && !onTerminal()) {
    throw new RayError('usage', '--on-ask=prompt needs a terminal. Use --on-ask=pause, and answer with --resume.');
  }
  const input = await readInput(flags);
  const progress = new Progress(flags);
  const record = flags.events === undefined ? undefined : eventFile(flags.events);
  let mode: Settings['onAsk'] = 'pause';
  const call: CallOptions = {
    signal: abortOnSignals(),
    onEvent(entry: JournalEntry, run: Run): void {
      record?.(entry, run);
      progress.show(entry, run);
    },
    onHandOver: (): void => say('ray: another process has the run. Waiting for it.'),
    shows(run: Run, verdict: Verdict): boolean {
      mode = modeFor(run, verdict);
      return mode === 'pause';
    },
  };
  try {
    let report = await (workflow === undefined
      ? resume(ray, flags, input, call)
      : start(ray, workflow, flags, input, call, progress));
    while (report.status === 'asking' && mode !== 'pause') {
      progress.stop();
      const ask = mode === 'prompt' ? await import('./prompt.js') : undefined;
      report = (await ask?.askInTerminal(ray, report, call)) ?? (await unanswered(ray, report, mode));
    }
    progress.stop();
    finish(report, flags);
  } finally {
    progress.stop();
  }
}

async function start(
  ray: Ray,
  workflow: string,
  flags: RunFlags,
  input: string | undefined,
  call: CallOptions,
  progress: Progress,
): Promise<Report> {
  const settings = { ...settingsFrom(flags), onAsk: flags.onAsk ?? (onTerminal() ? 'prompt' : 'reject') };
  const { workflowId: runId, pin, continueSession } = flags;
  const plan = await ray.plan({ workflow, input, runId, pin, continueSession, settings });
  progress.verbose ||= plan.config.verbose === true;
  return ray.start(plan, call);
}

function resume(ray: Ray, flags: RunFlags, text: string | undefined, call: CallOptions): Promise<Report> {
  const { resume: runId = '', attach } = flags;
  const settings = settingsFrom(flags);
  if (text === undefined && !attach) return ray.resume(runId, settings, call);
  const askId = (flags.askId ?? process.env.ASK_ID)?.trim() || undefined;
  const sentAt = Math.ceil(Date.now() - process.uptime() * 1000);
  return ray.answer(runId, { text: text ?? '', askId, files: readAttachments(attach), sentAt, settings }, call);
}

/** A run begun on a terminal may be resumed without one, and a caller whose answer was turned away must see the ask. */
function modeFor({ settings: { onAsk } }: Run, verdict: Verdict): Settings['onAsk'] {
  if (onAsk === 'prompt') return onTerminal() ? 'prompt' : 'pause';
  return whyNotApplied(verdict) ? 'pause' : onAsk;
}

async function unanswered(ray: Ray, { run_id, asking }: Asking, mode: Settings['onAsk']): Promise<Report> {
  const cause =
    mode === 'reject' ? `the run asks "${asking.prompt.slice(0, 200)}", and --on-ask is reject` : 'no answer was given';
  const message = `${cause}. It is kept. Answer with: ray --resume ${run_id} --ask-id ${asking.ask_id} --input ANSWER`;
  const { cost_usd } = await ray.inspect(run_id);
  return { status: 'failed', run_id, cost_usd, error: { code: 'unanswered', message } };
}

function finish(report: Report, { json }: RunFlags): void {
  process.exitCode = { completed: 0, failed: 1, cancelled: 1, asking: 2 }[report.status];
  if (report.status === 'asking' || json) printJson(report);
  else if (report.status === 'completed') print(report.result);
  if (report.status === 'asking' && report.error) say(`ray: ${report.error}`);
  if (report.status !== 'failed' && report.status !== 'cancelled') return;
  say(`ray: ${report.error.message}`);
  if (report.status === 'failed' && report.error.code !== 'unanswered') say(`To go on: ray --resume ${report.run_id}`);
}

function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  return controller.signal;
}

function eventFile(path: string): (entry: JournalEntry, run: Run) => void {
  try {
    const fd = openSync(path, 'a', 0o600);
    return (entry: JournalEntry, run: Run): void =>
      appendFileSync(fd, `${JSON.stringify({ runId: run.id, ...entry })}\n`);
  } catch (error) {
    throw new RayError('usage', `--events: cannot write ${path}: ${messageOf(error)}`);
  }
}
