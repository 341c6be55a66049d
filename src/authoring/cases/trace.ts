import { askOpenedBy, type EventOf, type JournalEntry } from '../../machine/events.js';
import type { Blobs, Text } from '../../machine/text.js';
import { stemOfLocation } from '../../workflow/resolve/specifier.js';

/** One step. A reminder or a retry is a further try of the same one. */
export interface TracedStep {
  stepId: string;
  agentId: string;
  scope: string;
  state: string;
  /** How a case names the state: its file, after `CHILD/` if it is in a child workflow. */
  label: string;
  input?: string;
  /** The outputs that led to a reminder, and what was wrong with each. */
  rejected: { output: string; problem: string }[];
  finish?: EventOf<'step_finished'>;
  failure?: string;
}

export interface TracedAsk {
  id: string;
  visit: TracedStep;
  prompt: string;
  deadline?: number;
  answer?: EventOf<'ask_answered'>;
  expired?: boolean;
}

/** What a run did, agent by agent, as its journal tells it. */
export class Trace {
  readonly paths: Map<string, TracedStep[]> = new Map();
  readonly asks: Map<string, TracedAsk> = new Map();
  /** The ids of the asks that were answered or expired, in that order. */
  readonly closed: string[] = [];
  steps: number = 0;
  rootScope: string = '';
  /** Keys that sort workers by parent, then by fork. Unlike the order in time, that is the same in every run. */
  private readonly sortKeys: Map<string, string> = new Map();

  constructor(private readonly blobs: () => Blobs) {}

  add(entry: JournalEntry): void {
    if (entry.type === 'run_started') this.rootScope = entry.setup.scope;
    if (entry.type === 'step_started') this.begin(entry);
    const visit = 'agentId' in entry ? this.latest(entry.agentId ?? '') : undefined;
    if (!visit) return;
    if (entry.type === 'step_finished') Object.assign(visit, { finish: entry, failure: undefined });
    if (entry.type === 'step_finished') for (const { id } of entry.workers) this.assignSortKey(id, entry.agentId);
    if (entry.type === 'step_failed') visit.failure = entry.failure.message;
    if (entry.type === 'step_continued' && entry.problem !== undefined)
      visit.rejected.push({ output: this.textOf(entry.output ?? ''), problem: entry.problem });

    // A step's request for a tool's approval is no part of the workflow, and a case's reply makes none.
    const opened = entry.type === 'step_suspended' ? undefined : askOpenedBy(entry);
    if (entry.type === 'ask_reopened') this.asks.delete(entry.expiredId);
    if (opened) {
      const { prompt, timeout } = opened.question;
      const deadline = timeout && entry.at + timeout.ms;
      this.asks.set(opened.askId, { id: opened.askId, visit, prompt: this.textOf(prompt), deadline });
    }
    if (entry.type !== 'ask_answered' && entry.type !== 'ask_expired') return;
    const ask = this.asks.get(entry.askId);
    if (ask) Object.assign(ask, entry.type === 'ask_answered' ? { answer: entry } : { expired: true });
    this.closed.push(entry.askId);
  }

  textOf(text: Text): string {
    return this.blobs().getText(text);
  }

  latest(agentId: string): TracedStep | undefined {
    return this.paths.get(agentId)?.at(-1);
  }

  /** Agents in fork order, each with its steps. */
  sortedPaths(): [agentId: string, visits: TracedStep[]][] {
    return [...this.paths].sort(([a], [b]) => this.compare(a, b));
  }

  /** Every ask, by agent in fork order. */
  sortedAsks(): TracedAsk[] {
    return [...this.asks.values()].sort((a, b) => this.compare(a.visit.agentId, b.visit.agentId));
  }

  private assignSortKey(workerId: string, parentId: string): void {
    this.sortKeys.set(workerId, `${this.sortKeys.get(parentId) ?? ''}${String(this.sortKeys.size).padStart(5, '0')}`);
  }

  private compare(agentId: string, otherId: string): number {
    const [a = '', b = ''] = [this.sortKeys.get(agentId), this.sortKeys.get(otherId)];
    return Number(a > b) - Number(a < b);
  }

  private begin({ stepId, agentId, scope, state }: EventOf<'step_started'>): void {
    if (this.latest(agentId)?.stepId === stepId) return;
    const label = scope === this.rootScope ? state : `${stemOfLocation(scope)}/${state}`;
    const visit = { stepId, agentId, scope, state, label, rejected: [] };
    if (!this.paths.get(agentId)?.push(visit)) this.paths.set(agentId, [visit]);
    this.steps += 1;
  }
}
