import { clip } from '../../base/clip.js';
import { RayError } from '../../base/error.js';
import type { Verdict } from '../../machine/ask.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Settings } from '../../machine/setup.js';
import { monotonicNow } from '../../runner/answers/answer.js';
import type { CallOptions, Ray } from '../../runner/ray.js';
import type { RunPlan } from '../../runner/start/plan.js';
import { type Report, whyNotApplied } from '../../runner/views/report.js';
import type { Asking } from '../../runner/views/schemas/asking.js';
import { onTerminal, warn } from '../output.js';
import { catchSignals } from '../signals.js';
import { eventFile } from './event-file.js';
import { finish, resumeCommand, sayInterrupted } from './finish.js';
import { type RunFlags, settingsFrom } from './flags.js';
import { keepHeapSmall } from './heap.js';
import { readAttachments, readInput } from './input.js';
import { Progress } from './progress.js';

/** Starts or resumes a run, and ends with the exit code and stdout of the protocol. */
export async function drive(ray: Ray, workflow: string | undefined, flags: RunFlags): Promise<void> {
  if (flags.onAsk === 'prompt' && !onTerminal()) {
    throw new RayError('usage', '--on-ask=prompt needs a terminal. Use --on-ask=pause, and answer with --resume.');
  }
  const { signal, exitOnSignal } = catchSignals(() => sayInterrupted(flags));
  const input = await exitOnSignal(readInput(flags));
  const plan = workflow === undefined ? undefined : await exitOnSignal(planStart(ray, workflow, flags, input));
  const progress = new Progress({ ...flags, verbose: flags.verbose || plan?.config.verbose });
  const record = flags.events === undefined ? undefined : eventFile(flags.events);
  let mode: Settings['onAsk'] = 'pause';
  const call: CallOptions = {
    signal,
    onEvent(entry: JournalEntry, run: Run): void {
      if (entry.type === 'step_started') keepHeapSmall();
      record?.(entry, run);
      progress.show(entry, run);
    },
    onHandOver: (): void => warn('another process has the run. Waiting for it.'),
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
  const sentTick = monotonicNow() - process.uptime() * 1000;
  return ray.answer(runId, { text: text ?? '', askId, files: readAttachments(attach), sentTick, settings }, call);
}

/**
 * Falls back to `pause` when there is no terminal to prompt on, or when an answer was refused and its ask must be
 * shown.
 */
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
    mode === 'reject' ? `the run asks "${clip(asking.prompt, 200)}", and --on-ask is reject` : 'no answer was given';
  const message = `${cause}. It is kept. Answer with: ${resumeCommand(run_id, flags)} --ask-id ${asking.ask_id} --input ANSWER`;
  const { cost_usd } = await ray.inspect(run_id);
  return { status: 'failed', run_id, cost_usd, error: { code: 'unanswered', message } };
}
