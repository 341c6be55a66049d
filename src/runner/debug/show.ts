import { join } from 'node:path';
import { apply } from '../../machine/apply.js';
import type { Run } from '../../machine/run.js';
import { readIfThere } from '../../store/files.js';
import { readJournal } from '../../store/journal-reader.js';
import { JOURNAL } from '../../store/load.js';
import type { Engine } from '../engine/engine.js';
import { type StepView, StepViewer } from '../views/step.js';
import { findStep } from './find-step.js';

export async function showStep(engine: Engine, runId: string, name?: string): Promise<StepView> {
  // Refuses a run that is damaged or from a newer ray.
  await engine.state(runId);
  const folder = engine.store.folderOf(runId);
  const journal = join(folder, JOURNAL);
  const { stepId } = findStep(readJournal(journal), runId, name);
  const viewer = new StepViewer(stepId, engine.blobs(runId));
  let run: Run | undefined;
  for (const entry of readJournal(journal)) {
    run = apply(run, entry);
    viewer.add(entry, run);
  }
  const view = viewer.view as StepView;
  const transcript = join(folder, 'transcripts', `${stepId.split('.').at(-1)}.log`);
  return { ...view, run_id: runId, stderr: view.kind === 'script' ? readIfThere(transcript) : undefined };
}
