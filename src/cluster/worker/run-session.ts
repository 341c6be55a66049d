import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/error.js';
import type { Note } from '../../machine/events.js';
import type { StepOutcome, StepRequest } from '../../machine/step.js';
import type { ProcessIdentity } from '../../process/identity.js';
import { createSupervisor } from '../../process/lineage.js';
import type { Supervisor } from '../../process/supervisor.js';
import { Conversations } from '../../runner/engine/conversations.js';
import { StepExecutor } from '../../runner/engine/step-executor.js';
import { makeFolder } from '../../store/files.js';
import type { Places } from '../../store/places.js';
import type { Reaper } from './reaper.js';

export interface WorkerContext {
  places: Places;
  /** This worker's own folder, on this host. */
  folder: string;
  reaper: Reaper;
}

/** What one run has on this worker, from its first step here until it pauses or ends. */
export class RunSession {
  private readonly token: string = randomUUID();
  private readonly scratch: string;
  private readonly reaper: Reaper;
  private readonly supervisor: Supervisor;
  private readonly executor: StepExecutor;
  private readonly conversations: Conversations;

  constructor(
    folder: string,
    run: Pick<StepRequest, 'roots' | 'setup'>,
    { places, reaper, folder: own }: WorkerContext,
  ) {
    const { token } = this;
    this.scratch = join(own, 'scratch', token);
    this.reaper = reaper;
    this.supervisor = createSupervisor({
      token,
      onSpawn: (child: ProcessIdentity): void => reaper.tell({ token, child }),
    });
    this.conversations = new Conversations(folder);
    const scratch = (): string => {
      makeFolder(this.scratch);
      return this.scratch;
    };
    this.executor = new StepExecutor({ folder, run, supervisor: this.supervisor, scratch }, places, {});
  }

  /** Never rejects. */
  async execute(request: StepRequest, signal: AbortSignal, onNote: (note: Note) => void): Promise<StepOutcome> {
    const notice =
      (what: string) =>
      (error: unknown): void =>
        onNote({ kind: 'notice', text: `${request.state}: the conversation cannot be ${what}: ${messageOf(error)}` });
    await this.conversations.fetch(request).catch(notice('brought to this worker'));
    const outcome = await this.executor.execute(request, signal, onNote);
    await this.conversations.keep(request, outcome).catch(notice('saved for other workers'));
    return outcome;
  }

  async close(end: boolean): Promise<void> {
    await this.executor.close();
    if (end) await this.supervisor.endAll();
    this.reaper.tell({ token: this.token });
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
