import { resolve } from 'node:path';
import { RayError } from '../../language/error.js';
import type { Verdict } from '../../machine/ask.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Settings } from '../../machine/setup.js';
import type { RunPlan } from '../../runner/plan.js';
import type { CallOptions, Ray } from '../../runner/ray.js';
import { type Asking, type Report, whyNotApplied } from '../../runner/views/report.js';
import { onTerminal, print, printJson, say } from '../output.js';
import { eventFile } from './event-file.js';
import { type RunFlags, settingsFrom } from './flags.js';
import { readAttachments, readInput } from './input.js';
import { Progress } from './progress.js';
import { catchSignals } from './signals.js';

/** By failure code. A failure's own message is read in every front end, so it names no flag. */
const REMEDIES: Map<string, string> = new Map([
  ['budget_spent', ' --budget USD'],
  ['timeout', ' --timeout SECONDS'],
]);

/** Starts or resumes a run, and ends with the exit code and stdout of the protocol. */
export async function drive(ray: Ray, workflow: string | undefined, flags: RunFlags): Promise<void> {
  if (flags.onAsk === 'prompt' && !onTerminal()) {
    throw new RayError('usage', '--on-ask=prompt needs a terminal. Use --on-ask=pause, and answer with --resume.');
  }
  const { signal, idle } = catchSignals(() => sayInterrupted(flags));
  const input = await idle(readInput(flags));
  const plan = workflow === undefined ? undefined : await idle(planStart(ray, workflow, flags, input));
  const progress = new Progress({ ...flags, verbose: flags.verbose || plan?.config.verbose });
  const record = flags.events === undefined ? undefined : eventFile(flags.events);
  let mode: Settings['onAsk'] = 'pause';
  const call: CallOptions = {
    signal,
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
    let report = await (plan ? ray.start(plan, call) : resume(ray, flags, input, call));
    while (report.status === 'asking' && mode !== 'pause') {
      progress.stop();
      const ask = mode === 'prompt' ? await import('./prompt.js') : undefined;
      report = (await ask?.askInTerminal(ray, report, call)) ?? (await unanswered(ray, report, mode, flags));
    }
    progress.stop();
    finish(report, flags);
  } finally {
    progress.stop();
  }
}

function planStart(ray: Ray, workflow: string, flags: RunFlags, input: string | undefined): Promise<RunPlan> {
  const settings = { ...settingsFrom(flags), onAsk: flags.onAsk ?? (onTerminal() ? 'prompt' : 'reject') };
  const { workflowId: runId, pin, continueSession } = flags;
  return ray.plan({ workflow, input, runId, pin, continueSession, settings });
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

async function unanswered(
  ray: Ray,
  { run_id, asking }: Asking,
  mode: Settings['onAsk'],
  flags: RunFlags,
): Promise<Report> {
  const cause =
    mode === 'reject' ? `the run asks "${asking.prompt.slice(0, 200)}", and --on-ask is reject` : 'no answer was given';
  const message = `${cause}. It is kept. Answer with: ${resumeCommand(run_id, flags)} --ask-id ${asking.ask_id} --input ANSWER`;
  const { cost_usd } = await ray.inspect(run_id);
  return { status: 'failed', run_id, cost_usd, error: { code: 'unanswered', message } };
}

function finish(report: Report, flags: RunFlags): void {
  const command = resumeCommand(report.run_id, flags);
  process.exitCode = { completed: 0, failed: 1, cancelled: 1, asking: 2 }[report.status];
  if (report.status === 'asking') printJson({ ...report, resume: `${command} --input "[your response]"` });
  else if (flags.json) printJson(report);
  else if (report.status === 'completed') print(report.result);
  if (report.status === 'asking' && report.error) {
    say(`ray: ${report.error}`);
    const { uploads } = report.asking;
    const slots = uploads?.mode === 'slot' ? uploads.slots.map(({ name }) => `--attach ${name}=FILE`) : [];
    if (slots.length > 0) say(`Answer with: ${slots.join(' ')}`);
  }
  if (report.status !== 'failed' && report.status !== 'cancelled') return;
  say(`ray: ${report.error.message}`);
  if (report.status === 'failed' && report.error.code !== 'unanswered')
    say(`To go on: ${command}${REMEDIES.get(report.error.code) ?? ''}`);
}

function sayInterrupted({ json, resume }: RunFlags): void {
  const error = { code: 'interrupted', message: 'interrupted. Nothing was changed.' };
  say(`ray: ${error.message}`);
  if (json) printJson({ status: 'failed', run_id: resume ?? null, cost_usd: 0, error });
}

/** A command that finds the run from any directory. */
function resumeCommand(runId: string, { stateDir }: RunFlags): string {
  if (!stateDir) return `ray --resume ${runId}`;
  const path = resolve(stateDir);
  const quoted = process.platform === 'win32' ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
  return `ray --resume ${runId} --state-dir ${quoted}`;
}
