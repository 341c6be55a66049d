import { join } from 'node:path';
import { messageOf, RayError } from '../../base/error.js';
import { sameTarget } from '../../language/states/state-names.js';
import type { JournalEntry } from '../../machine/events.js';
import type { StepRequest } from '../../machine/step.js';
import type { DriveOptions, Stop } from '../../runner/engine/engine.js';
import { LocalEngine } from '../../runner/local/local-engine.js';
import { planRun } from '../../runner/start/plan.js';
import { type Report, reportOn, whyNotApplied } from '../../runner/views/report.js';
import type { StandIn } from '../../steps/context.js';
import { DEFAULT_TASK_FOLDER } from '../../steps/paths.js';
import type { Entry } from '../../workflow/scope/scope.js';
import { findState } from '../../workflow/scope/targets.js';
import type { Case } from './case-file.js';
import type { CaseAnswer } from './case-schema.js';
import { Replies } from './replies.js';
import { environmentIn, type Scratch, writeFiles } from './scratch.js';
import { Trace, type TracedAsk } from './trace.js';

const RUN_ID = 'test-run';
const DEFAULT_MAX_STEPS = 1000;

/** Runs one case on the real engine. Its replies replace the model, and the clock moves only to expire an ask. */
export class CaseRun {
  readonly trace: Trace;
  readonly replies: Replies;
  /** The asks that the case has answered or let expire, in its order. */
  readonly closedAsks: Set<TracedAsk> = new Set();
  /** Why the case could not run to its end. */
  stopped?: string;
  private readonly engine: LocalEngine;
  private readonly options: DriveOptions;
  private readonly stepLimit: AbortController = new AbortController();
  private now: number = Date.now();

  constructor(
    private readonly test: Case,
    private readonly scratch: Scratch,
    signal?: AbortSignal,
  ) {
    this.replies = new Replies(test);
    this.engine = new LocalEngine(scratch.places, { now: (): number => this.now, step: this.outputFor.bind(this) });
    this.trace = new Trace(() => this.engine.blobs(RUN_ID));
    // At this pace every agent goes as far as it can before the next answer, however long its scripts take.
    this.options = {
      pace: 'eager',
      signal: signal ? AbortSignal.any([signal, this.stepLimit.signal]) : this.stepLimit.signal,
      onEvent: this.record.bind(this),
    };
  }

  async run({ scope, state }: Entry): Promise<Report> {
    let start: string;
    try {
      start = findState(scope, this.test.start ?? state, process.platform === 'win32');
    } catch (error) {
      throw new RayError('invalid', this.test.at(['start'], messageOf(error)));
    }
    writeFiles(this.scratch.project, this.test.files);
    let stop: Stop;
    try {
      stop = await this.start(`${scope.location}/${start}`);
    } catch (error) {
      // Such as a missing input, which is exit 1 for a caller too.
      if (!(error instanceof RayError) || this.trace.steps > 0) throw error;
      return { status: 'failed', run_id: RUN_ID, cost_usd: 0, error };
    }
    for (const [index, answer] of (this.test.answers ?? []).entries()) {
      if (stop.interrupted || this.stopped) break;
      const outcome = await this.applyAnswer(answer, join(this.scratch.root, `answer-${index}`));
      if (typeof outcome === 'string') this.stopped = this.test.at(['answers', index], outcome);
      else stop = outcome;
    }
    return reportOn({ ...stop, verdict: { kind: 'none' } }, this.engine.blobs(RUN_ID));
  }

  private async start(workflow: string): Promise<Stop> {
    const { project, places } = this.scratch;
    const { input, env } = this.test;
    const options = {
      ...{ workflow, input, runId: RUN_ID, cwd: project, workingDirectory: project, pin: false },
      environment: environmentIn(this.scratch, env),
      settings: { budgetUsd: 0, transcripts: false },
    };
    const plan = await planRun(options, places, 'cli');
    plan.setup.taskFolderPattern = DEFAULT_TASK_FOLDER;
    return (await this.engine.start(plan, this.options)).stopped;
  }

  /** Returns where the run stopped next, or a message that says why the answer does not fit. */
  private async applyAnswer(answer: CaseAnswer, folder: string): Promise<Stop | string> {
    const { agent, state, expire, refused = false } = answer;
    const waiting = this.trace.sortedAsks().filter((ask) => !this.closedAsks.has(ask) && (expire || !ask.expired));
    const fitting = waiting.filter(
      ({ visit }) => (agent ?? visit.agentId) === visit.agentId && sameTarget(state ?? visit.label, visit.label),
    );
    // One move of the clock may have passed several deadlines.
    const ask = fitting.find(({ expired }) => expired) ?? fitting[0];
    if (!ask) {
      const open = waiting.map(({ visit }) => `${visit.label} of ${visit.agentId}`).join(', ');
      return open ? `this answer fits no open ask. Open: ${open}.` : 'no ask was open for this answer.';
    }
    if (!refused) this.closedAsks.add(ask);
    if (expire) {
      if (ask.deadline === undefined) return `the ask of ${ask.visit.label} has no timeout, so it cannot expire.`;
      this.now = Math.max(this.now, ask.deadline);
      return (await this.engine.resume(RUN_ID, { retry: false }, this.options)).stopped;
    }
    const files = writeFiles(folder, answer.files).map((path) => ({ path }));
    const given = { text: answer.text ?? '', askId: ask.id, files, by: 'ray test', via: 'cli' };
    const stop = await (await this.engine.resume(RUN_ID, { answer: given, retry: false }, this.options)).stopped;
    const refusal = whyNotApplied(stop.verdict);
    if (refused === (refusal !== undefined)) return stop;
    return `the ask of ${ask.visit.label} ${refused ? 'took this answer, which it should refuse.' : `refused this answer. ${refusal}`}`;
  }

  private record(entry: JournalEntry): void {
    this.trace.add(entry);
    const limit = this.test.max_steps ?? DEFAULT_MAX_STEPS;
    if (entry.type !== 'step_started' || this.trace.steps <= limit) return;
    const wayOut = 'To leave a loop, give its state a list of replies. For a long run, raise max_steps.';
    this.stopped ??= this.test.at(['max_steps'], `stopped at ${entry.state} after ${limit} steps. ${wayOut}`);
    this.stepLimit.abort();
  }

  private outputFor(request: StepRequest): StandIn | undefined {
    const visit = this.trace.latest(request.agentId);
    if (!visit) throw new Error(`${request.stepId} began unrecorded`);
    const { trace } = this;
    const joined = request.joined?.map(({ agentId, result }) => ({ agent_id: agentId, result: trace.textOf(result) }));
    visit.input = joined ? JSON.stringify(joined) : trace.textOf(request.input ?? '');
    return this.replies.outputFor(request, visit.label, visit.rejected.at(-1)?.problem);
  }
}
