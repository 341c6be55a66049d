import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Backend } from '../../agents/backend.js';
import { backendName, loadBackend } from '../../agents/registry.js';
import { draftOf } from '../../base/draft.js';
import { renameWithRetry } from '../../base/rename.js';
import type { Checkpoint } from '../../machine/agent.js';
import type { StepOutcome, StepRequest } from '../../machine/step.js';
import type { Environment } from '../../process/supervisor.js';
import { hashOf } from '../../steps/paths.js';
import { secretsOf } from '../../steps/secrets/find.js';
import { maskFile } from '../../steps/secrets/mask-file.js';
import type { Secrets } from '../../steps/secrets/secrets.js';
import { flushTree } from '../../store/files.js';
import { expandEnvironment } from '../../workflow/manifest/environment.js';

/** Moves one run's conversations between this host's agent CLIs and the shared directory. */
export class Conversations {
  private readonly folder: string;
  /** The checkpoints that this host is known to have. */
  private readonly here: Set<string> = new Set();

  constructor(runFolder: string) {
    this.folder = join(runFolder, 'conversations');
  }

  /** Before a step, in case its agent was last on another host. */
  async fetch(request: StepRequest): Promise<void> {
    const { conversation, kind } = request;
    if (kind !== 'prompt' || typeof conversation !== 'object') return;
    const folder = this.folderOf(conversation);
    if (this.here.has(folder) || !existsSync(folder)) return;
    await (await backendFor(conversation))?.importConversations(folder, environmentOf(request));
    this.here.add(folder);
  }

  /** Before an outcome is reported, since this host may be lost a moment later. */
  async keep(request: StepRequest, outcome: StepOutcome): Promise<void> {
    const holder = outcome.type === 'failed' ? outcome.kept : outcome;
    const checkpoint = holder && 'conversation' in holder ? holder.conversation : undefined;
    if (!checkpoint?.id) return;
    const folder = this.folderOf(checkpoint);
    await (await backendFor(checkpoint))?.exportConversations([checkpoint], folder, environmentOf(request));
    if (existsSync(folder)) {
      maskTree(folder, secretsOf(request.setup));
      flushTree(folder);
    }
    this.here.add(folder);
  }

  private folderOf({ backend, id }: Checkpoint): string {
    return join(this.folder, hashOf(`${backend} ${id}`).slice(0, 32));
  }
}

async function backendFor({ backend }: Checkpoint): Promise<Backend | undefined> {
  const name = backendName(backend);
  return name ? loadBackend(name) : undefined;
}

/** A manifest may move the CLI's folder. */
function environmentOf({ setup }: StepRequest): Environment {
  return { ...process.env, ...expandEnvironment(setup.environment, process.env).values, ...setup.givenEnvironment };
}

/** An agent that prints a secret has it in its conversation, and this copy is in the store. */
function maskTree(folder: string, secrets: Secrets): void {
  if (secrets.isEmpty()) return;
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const draft = draftOf(path);
    if (entry.isFile() && maskFile(secrets, path, draft)) renameWithRetry(draft, path);
  }
}
