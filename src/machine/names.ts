import type { Agent } from './agent.js';
import type { Fork, Worker } from './move.js';
import type { Run } from './run.js';

/** `ask_<agent>_<nanoseconds>`. The clock gives milliseconds; the ask's number fills the rest and keeps ids apart. */
export function newAskId(run: Run, agentId: string, now: number): string {
  const count = (run.asks.size + run.closedAsks.size) % 1e6;
  return `ask_${agentId}_${now}${String(count).padStart(6, '0')}`;
}

export function nameWorkers(run: Run, parent: Agent, forks: Fork[]): Worker[] {
  const taken = new Set<string>();
  let count = parent.forks;
  return forks.map((fork) => {
    // Ids end up in paths, URLs and shells.
    const name = [...fork.name.toLowerCase()].slice(0, 6).join('');
    const stem = `${parent.id}_${name.replace(/[^\p{L}\p{N}_-]/gu, '_')}`;
    let id = `${stem}${++count}`;
    // Worker 11 of STEP and worker 1 of STEP1 would be namesakes.
    while (run.agents.has(id) || taken.has(id)) id = `${stem}${++count}`;
    taken.add(id);
    return { ...fork, id };
  });
}
