import { createHash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { draftOf } from '../base/draft.js';
import { hasCode } from '../base/error.js';
import type { PinnedWorkflow, RunPlan } from '../runner/start/plan.js';
import { flushTree, makeFolder, PRIVATE_FILE } from '../store/files.js';
import { Store } from '../store/store.js';
import { bundleWorkflow, copyBundle } from '../workflow/archive/bundle.js';

/** The directory that a cluster's clients and workers all see: journals, bulk, workflows and conversations. */
export class Shared {
  readonly folder: string;
  readonly store: Store;
  /** Named by the directory's own id, so that a worker that sees another directory never gets these runs. */
  readonly queue: string;

  static exists(stateDir: string, namespace: string): boolean {
    return existsSync(folderOf(stateDir, namespace));
  }

  constructor(stateDir: string, namespace: string) {
    this.folder = folderOf(stateDir, namespace);
    this.store = new Store(this.folder);
    this.queue = `ray-${identify(this.folder)}`;
  }

  workflowIdOf(runId: string): string {
    return `${this.queue}/${runId}`;
  }

  runIdOf(workflowId: string): string {
    return workflowId.slice(this.queue.length + 1);
  }

  /** Keeps one copy of each version of a workflow. The root is relative to a run's folder. */
  async pin(plan: RunPlan, warn: (message: string) => void): Promise<PinnedWorkflow> {
    const bundle = await bundleWorkflow(plan.entry, plan.resolver);
    const hash = createHash('sha256');
    for (const { name, path, executable } of bundle.files) {
      const content = readFileSync(path);
      hash.update(JSON.stringify([name, executable, content.length])).update(content);
    }
    const name = `workflows/${hash.digest('hex')}`;
    const copy = join(this.folder, name);
    try {
      if (!existsSync(copy)) copyBundle(bundle, copy);
    } catch (error) {
      // Another client may have pinned the same version at the same moment.
      if (!existsSync(copy)) throw error;
    }
    flushTree(copy);
    for (const { file, specifier, reason } of bundle.unresolved)
      warn(`${file}: ${specifier || 'it'} is not pinned for the workers: ${reason}`);
    return { roots: { ...plan.roots, workflow: `../../${name}` }, scope: `./${bundle.location}` };
  }
}

function folderOf(stateDir: string, namespace: string): string {
  return join(stateDir, 'cluster', encodeURIComponent(namespace).replace(/^\./, '%2E'));
}

function identify(folder: string): string {
  const path = join(folder, 'id');
  if (!existsSync(path)) {
    makeFolder(folder);
    const draft = draftOf(path);
    try {
      writeFileSync(draft, `${randomBytes(6).toString('hex')}\n`, { mode: PRIVATE_FILE, flush: true });
      linkSync(draft, path);
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return readFileSync(path, 'utf8').trim();
}
