import { RayError } from '../../base/error.js';
import type { Actor } from '../../machine/ask.js';
import type { Request, Resume } from '../../machine/command.js';
import { decide } from '../../machine/decide.js';
import { JOURNAL_FORMAT, type JournalEntry } from '../../machine/events.js';
import { isAtRest } from '../../machine/loop.js';
import type { Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { prepareAnswer } from '../../runner/answers/answer.js';
import type { DriveOptions, Engine, JournalFeed, ResumeRequest, RunHandle } from '../../runner/engine/engine.js';
import { accepted, handleOf } from '../../runner/engine/handle.js';
import { LocalEngine } from '../../runner/local/local-engine.js';
import { type RunPlan, setupFor } from '../../runner/start/plan.js';
import { checkSettings } from '../../runner/start/settings.js';
import type { Places } from '../../store/places.js';
import { blobsOf } from '../../store/store.js';
import { watchMarks } from '../changes.js';
import type { Shared } from '../shared.js';
import type { Target } from '../target.js';
import { LazyClient } from './lazy-client.js';
import { RunClient } from './run-client.js';

type Reader = Pick<Engine, 'state' | 'ids' | 'journal' | 'blobs'>;

/** Runs that Temporal drives. Every change goes through the server; reading needs only the shared journals. */
export class ClusterEngine implements Engine {
  private readonly shared: Shared;
  private readonly line: LazyClient;
  private readonly reader: Reader;
  private readonly warn: (message: string) => void;
  private readonly closing: AbortController = new AbortController();

  static async open(target: Target, places: Places, warn: (message: string) => void): Promise<ClusterEngine> {
    return new ClusterEngine(await LazyClient.open(target, places.state, warn), places, warn);
  }

  private constructor(line: LazyClient, places: Places, warn: (message: string) => void) {
    this.shared = line.shared;
    this.line = line;
    this.reader = new LocalEngine({ ...places, state: line.shared.folder });
    this.warn = warn;
  }

  async start(plan: RunPlan, options: DriveOptions): Promise<RunHandle> {
    const { runId, settings } = plan;
    // A server that refuses us leaves no run behind.
    await this.line.link();
    const { roots, scope } = await this.shared.pin(plan, this.warn);
    let started: JournalEntry[] = [];
    await this.shared.store.create(runId, async (folder) => {
      const setup = setupFor(plan, scope, this.shared.store, blobsOf(folder));
      const fields = { format: JOURNAL_FORMAT, runId, roots, setup, settings, pace: options.pace };
      started = [{ seq: 1, at: Date.now(), type: 'run_started', ...fields }];
      return started;
    });
    for (const entry of started) options.onEvent?.(entry, await this.state(runId));
    return this.submit(runId, { type: 'resume', settings: {}, retry: false }, options);
  }

  async resume(runId: string, request: ResumeRequest, options: DriveOptions): Promise<RunHandle> {
    const { answer, settings = {}, retry } = request;
    const resume: Resume = { type: 'resume', settings: checkSettings(settings), retry, pace: options.pace };
    if (answer) resume.answer = await prepareAnswer(await this.state(runId), this.blobs(runId), answer);
    return this.submit(runId, resume, options);
  }

  async cancel(runId: string, actor: Actor): Promise<void> {
    await this.submit(runId, { type: 'cancel', ...actor }, { pace: 'pause' });
  }

  state(runId: string): Promise<Run> {
    return this.reader.state(runId);
  }

  ids(): Promise<string[]> {
    return this.reader.ids();
  }

  journal(runId: string): JournalFeed {
    return this.reader.journal(runId);
  }

  blobs(runId: string): Blobs {
    return this.reader.blobs(runId);
  }

  async isActive(runId: string): Promise<boolean> {
    const run = await this.state(runId);
    const unstarted = run.ready.prompt.size + run.ready.script.size > 0 && run.asks.size === 0 && !run.ending;
    if (!unstarted && isAtRest(run, Date.now())) return false;
    const { seq } = run;
    // One that has ended while the server was being asked was active, and is not to be taken for interrupted.
    return (await (await this.line.link()).isOpen(runId)) || (await this.state(runId)).seq > seq;
  }

  async remove(runId: string): Promise<void> {
    if (await this.isActive(runId)) throw new RayError('conflict', `run ${runId} is active. Cancel it first.`);
    await (await this.line.link()).terminate(runId);
    this.shared.store.remove(runId);
    this.shared.store.markActive(runId);
  }

  watch(onChange: (runId: string) => void): () => void {
    return watchMarks(this.shared.store, onChange);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.line.close();
  }

  private async submit(runId: string, request: Request, options: DriveOptions): Promise<RunHandle> {
    const context = { line: this.line, warn: this.warn, closed: this.closing.signal };
    const client = new RunClient(this.shared.store.folderOf(runId), context, options);
    const { run } = client;
    // Nothing can change a run that is over for good, so it needs no worker, and outlasts Temporal's retention.
    const over = run.ending !== undefined && run.ending.status !== 'failed';
    if (!over) void (await this.line.link()).checkWorkers();
    const verdict = accepted(over ? decide(run, request, Date.now()).verdict : await client.request(request));
    return handleOf(runId, verdict, client.finish(verdict));
  }
}
