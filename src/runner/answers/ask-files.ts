import { systemReason } from '../../base/error.js';
import type { Ask } from '../../machine/ask.js';
import { agentOf, type Run } from '../../machine/run.js';
import type { Blobs } from '../../machine/text.js';
import { askFolder, stageFiles } from '../../steps/ask/files.js';
import { taskFolderOf } from '../../steps/paths.js';

export function askFolderOf(run: Run, ask: Ask): string {
  return askFolder(taskFolderOf(run.id, run, agentOf(run, ask.agentId).task), ask.id);
}

/** Puts the files of open asks in their folders. An ask is open whether or not that works, so a fault is only returned. */
export function stageAsks(run: Run, asks: Iterable<Ask>, blobs: Blobs): string | undefined {
  const faults = [...asks].flatMap((ask) => {
    if (ask.files.length === 0) return [];
    const folder = askFolderOf(run, ask);
    try {
      stageFiles(folder, ask.files, blobs);
      return [];
    } catch (error) {
      const reason = systemReason(error).replace(/\.$/, '');
      return `The files of ${ask.id} cannot be put in ${folder}: ${reason}. Mend that, and a resume with no answer puts them there.`;
    }
  });
  return faults.join('\n') || undefined;
}
