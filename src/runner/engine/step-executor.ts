import { join, resolve } from 'node:path';
import type { Ask } from '../../machine/ask.js';
import type { Note } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Roots } from '../../machine/setup.js';
import type { StepOutcome, StepRequest } from '../../machine/step.js';
import { changesSince } from '../../steps/ask/fingerprint.js';
import type { StepServices } from '../../steps/context.js';
import { inheritedEnvironment, ownEnvironment } from '../../steps/environment.js';
import { executeStep } from '../../steps/execute.js';
import { secretsOf } from '../../steps/secrets/find.js';
import type { Places } from '../../store/places.js';
import { blobsOf } from '../../store/store.js';
import type { OwnedRun } from '../local/owned-run.js';
import { resolverFor } from '../skills/resolver.js';
import { withSkills } from '../skills/step-services.js';
import { Transcript } from './transcript.js';

/** What a workflow's own tests replace. */
export interface StandIns {
  now?(): number;
  step?: StepServices['standIn'];
}

/** What executing a run's steps takes. A cluster's worker has this much, and no journal. */
type Site = Pick<OwnedRun, 'folder' | 'supervisor' | 'scratch'> & { run: Pick<Run, 'roots' | 'setup'> };

/** Does on this machine what an engine has decided and recorded. */
export class StepExecutor {
  readonly now: () => number;
  private readonly owned: Site;
  private readonly roots: Roots;
  private readonly services: StepServices;

  constructor(owned: Site, places: Places, standIns: StandIns) {
    const { folder, run, supervisor, scratch } = owned;
    this.owned = owned;
    this.now = standIns.now ?? Date.now;
    this.roots = { ...run.roots, workflow: resolve(folder, run.roots.workflow) };
    const manifestEnv = ownEnvironment(process.env);
    const secrets = secretsOf(run.setup, manifestEnv);
    const base = {
      ...{ supervisor, manifestEnv, secrets, standIn: standIns.step },
      scratch: (): string => scratch(!secrets.isEmpty()),
      blobs: blobsOf(folder),
      resolver: resolverFor(places, run.roots.project),
      env: inheritedEnvironment(process.env),
    };
    this.services = withSkills(base, places, run.roots.project);
  }

  async execute(step: StepRequest, signal: AbortSignal, onNote: (note: Note) => void): Promise<StepOutcome> {
    const request = { ...step, roots: this.roots };
    const transcript = new Transcript(join(this.owned.folder, 'transcripts', `${step.stepId.split('.').at(-1)}.log`));
    const transcribe = step.settings.transcripts ? transcript.add.bind(transcript) : undefined;
    const outcome = await executeStep(request, { ...this.services, signal, onNote, transcribe });
    transcript.close();
    return outcome;
  }

  close(): Promise<void> {
    return this.services.close();
  }

  /** What to tell the user if the workflow was edited since this ask. */
  async describeChanges({ fingerprint }: Ask): Promise<string | undefined> {
    if (fingerprint === undefined) return undefined;
    const { blobs, resolver } = this.services;
    const changes = await changesSince(blobs.getText(fingerprint), this.roots, resolver);
    if (changes.length === 0) return undefined;
    const list = changes.slice(0, 10).join(', ') + (changes.length > 10 ? ` and ${changes.length - 10} more` : '');
    return `The workflow changed during the pause: ${list}. The run goes on with the new text; only a pinned run keeps the old.`;
  }
}
