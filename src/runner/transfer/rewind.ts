import { isUtf8 } from 'node:buffer';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { RayError } from '../../base/error.js';
import { MAX_TEXT_BYTES } from '../../base/limits.js';
import { sameTarget } from '../../language/states/state-names.js';
import { fold } from '../../machine/apply.js';
import { askOpenedBy, type JournalEntry } from '../../machine/events.js';
import type { Run } from '../../machine/run.js';
import { taskFolderOf } from '../../steps/paths.js';
import { pathRewriter } from '../../steps/rewound-paths.js';
import { flushTree } from '../../store/files.js';
import { readJournal } from '../../store/journal-reader.js';
import { JOURNAL, loadRun } from '../../store/load.js';
import type { Engine } from '../engine/engine.js';
import { PINNED } from '../start/pin.js';
import { newRunId } from '../start/plan.js';
import { tasksOf } from './archive.js';

/** `to` is an ask's id, a step's id or number, or a state, which means its latest step. The old run is only read. */
export async function rewindRun(engine: Engine, runId: string, to: string): Promise<string> {
  const { store } = engine;
  const folder = store.folderOf(runId);
  const journal = join(folder, JOURNAL);
  const { run } = loadRun(folder);
  const last = findCut(journal, runId, to);
  const newId = newRunId(run.setup.workflowId);
  await store.create(newId, async (draft) => {
    for (const part of ['blobs', 'conversations', PINNED].filter((name) => existsSync(join(folder, name)))) {
      cpSync(join(folder, part), join(draft, part), { recursive: true });
    }
    flushTree(draft);
    copyTaskFolders(fold(readUpTo(journal, last)), run, newId);
    return rewoundJournal(journal, last, run, { newId, to });
  });
  engine.announce(newId);
  return newId;
}

/** The last event to keep. */
function findCut(journal: string, runId: string, to: string): number {
  let cut: number | undefined;
  let latest: number | undefined;
  // A step that is tried again starts again under the same id.
  const begun = new Set<string>();
  for (const entry of readJournal(journal)) {
    if (askOpenedBy(entry)?.askId === to) return entry.seq;
    if (entry.type === 'step_started' && (entry.stepId === to || entry.stepId.endsWith(`.${to}`)))
      cut ??= entry.seq - 1;
    if (entry.type === 'step_started' && sameTarget(entry.state, to) && !begun.has(entry.stepId)) {
      latest = entry.seq - 1;
      begun.add(entry.stepId);
    }
  }
  cut ??= latest;
  if (cut !== undefined) return cut;
  throw new RayError(
    'not_found',
    `run ${runId} has no step or ask ${JSON.stringify(to)}, and ran no state of that name. Its history lists them.`,
  );
}

function* readUpTo(journal: string, last: number): Generator<JournalEntry> {
  for (const entry of readJournal(journal)) {
    yield entry;
    if (entry.seq === last) return;
  }
}

function* rewoundJournal(
  journal: string,
  last: number,
  run: Run,
  { newId, to }: { newId: string; to: string },
): Generator<JournalEntry> {
  const at = Date.now();
  yield* readUpTo(journal, last);
  // The run may have been moved, or given a higher budget, after the point that it goes back to.
  yield { seq: last + 1, at, type: 'run_moved', roots: run.roots };
  yield { seq: last + 2, at, type: 'run_resumed', settings: run.settings, pace: run.pace, work: false };
  yield { seq: last + 3, at, type: 'run_rewound', runId: newId, from: run.id, to };
}

/** As they are now, since no earlier version is kept; but without the files of asks that are still to be answered. */
function copyTaskFolders(then: Run, now: Run, newId: string): void {
  const undone = new Set([...now.asks.keys(), ...now.closedAsks.keys()].filter((id) => !then.closedAsks.has(id)));
  const rewrite = pathRewriter(now.setup.taskFolderPattern, [...(now.ancestors ?? []), now.id], newId);
  for (const task of tasksOf(then)) {
    const [from, to] = [taskFolderOf(now.id, now, task), taskFolderOf(newId, now, task)];
    const filter = (path: string): boolean => !undone.has(path.slice(join(from, 'asks').length + 1));
    if (from === to || !existsSync(from)) continue;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter });
    rewritePaths(to, rewrite, join(to, 'asks'));
  }
}

/** Makes links and text files lead to the new run's folders. What people reviewed, in `asks`, stays as it was. */
function rewritePaths(folder: string, rewrite: (text: string) => string, asks?: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && path !== asks) rewritePaths(path, rewrite);
    else if (entry.isSymbolicLink()) {
      const target = rewrite(readlinkSync(path));
      unlinkSync(path);
      symlinkSync(target, path);
    } else if (entry.isFile() && statSync(path).size <= MAX_TEXT_BYTES) {
      const bytes = readFileSync(path);
      const text = isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : '';
      const rewritten = rewrite(text);
      if (rewritten === text) continue;
      const { mode } = statSync(path);
      unlinkSync(path);
      writeFileSync(path, rewritten, { mode });
    }
  }
}
