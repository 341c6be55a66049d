import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { BACKEND_NAMES, loadBackend } from '../../agents/registry.js';
import { draftOf } from '../../base/draft.js';
import { RayError } from '../../base/error.js';
import { isInside } from '../../base/files.js';
import type { JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import type { Roots } from '../../machine/setup.js';
import { makeTaskFolder, taskFolderOf } from '../../steps/paths.js';
import { flushTree, makeFolder } from '../../store/files.js';
import { readJournal } from '../../store/journal-reader.js';
import { JOURNAL, loadRun, SNAPSHOT } from '../../store/load.js';
import { unpackZip } from '../../workflow/archive/zip.js';
import { type Claim, claimRun } from '../local/owned-run.js';
import { PINNED } from '../start/pin.js';
import { EXPORT_FORMAT, EXPORT_INDEX, EXPORT_LIMITS, type ExportIndex, tasksOf } from './archive.js';
import { checkIsNewer } from './compare-journals.js';
import type { Transfer } from './export.js';

const indexSchema: z.ZodMiniType<ExportIndex> = z.object({ format: z.number(), workflowRoot: z.string() });

/** Adds an exported run to the store, with `project` as its project. Nothing in it runs. Returns its id. */
export async function importRun({ store, warn }: Transfer, file: string, project: string): Promise<string> {
  const unpacked = draftOf(join(store.drafts, 'import'));
  makeFolder(store.drafts);
  let claim: Claim | undefined;
  try {
    await unpackZip(file, unpacked, EXPORT_LIMITS);
    const roots = { project, workflow: readIndex(unpacked, file).workflowRoot };
    // Only the journal is believed.
    rmSync(join(unpacked, SNAPSHOT), { force: true });
    const { run } = loadRun(unpacked);
    if (store.has(run.id)) {
      claim = await claimRun(store.folderOf(run.id));
      if (!claim) throw new RayError('conflict', `run ${run.id} is active here. Import over it once it has paused.`);
      checkIsNewer(run.id, join(store.folderOf(run.id), JOURNAL), join(unpacked, JOURNAL), file);
    }
    const replace = claim !== undefined;
    const fill = async (folder: string): Promise<Iterable<JournalEntry>> => {
      placeTaskFolders({ ...run, roots }, unpacked, file, replace);
      for (const name of BACKEND_NAMES) {
        const conversations = join(unpacked, 'conversations', name);
        if (existsSync(conversations)) await (await loadBackend(name)).importConversations(conversations, process.env);
      }
      for (const part of ['blobs', 'transcripts', PINNED].filter((name) => existsSync(join(unpacked, name)))) {
        renameSync(join(unpacked, part), join(folder, part));
      }
      flushTree(folder);
      return movedJournal(join(unpacked, JOURNAL), run, roots);
    };
    await store.create(run.id, fill, replace);
    const directories = new Set([...run.agents.values()].map(({ cwd }) => resolve(project, cwd)));
    for (const path of directories)
      if (!existsSync(path)) warn(`the run works in ${path}. Create it before you resume.`);
    return run.id;
  } finally {
    claim?.ownership.release();
    rmSync(unpacked, { recursive: true, force: true });
  }
}

function readIndex(folder: string, file: string): ExportIndex {
  let index: ExportIndex;
  try {
    index = indexSchema.parse(JSON.parse(readFileSync(join(folder, EXPORT_INDEX), 'utf8')));
  } catch (cause) {
    throw new RayError('invalid', `${file} has no usable ${EXPORT_INDEX}. Give a zip that "ray export" wrote.`, {
      cause,
    });
  }
  if (index.format <= EXPORT_FORMAT) return index;
  throw new RayError(
    'invalid',
    `${file} has format ${index.format}, and this ray reads up to ${EXPORT_FORMAT}. Upgrade ray.`,
  );
}

function placeTaskFolders(run: Run, unpacked: string, file: string, force: boolean): void {
  const moves = tasksOf(run)
    .map((task, index) => ({ from: join(unpacked, 'tasks', String(index)), to: taskFolderOf(run.id, run, task) }))
    .filter(({ from }) => existsSync(from));
  const outside = moves.find(({ to }) => !isInside(run.roots.project, to));
  if (outside) {
    const wayOut = 'Import it into a project that holds that folder.';
    throw new RayError('invalid', `${file} has a task folder at ${outside.to}, outside the project. ${wayOut}`);
  }
  for (const { from, to } of moves) {
    makeTaskFolder(to, run.roots.project);
    cpSync(from, to, { recursive: true, force });
  }
}

function* movedJournal(journal: string, run: Run, roots: Roots): Generator<JournalEntry> {
  yield* readJournal(journal);
  yield { seq: run.seq + 1, at: Date.now(), type: 'run_moved', roots };
}
