import type { VNode } from 'preact';
import type { Run } from '../../server/api/runs.js';
import { Badge, type Tone } from '../parts/layout.js';

const TONES = new Map<string, Tone>([
  ['running', 'info'],
  ['asking', 'warn'],
  ['paused', 'warn'],
  ['open', 'warn'],
  ['completed', 'good'],
  ['finished', 'good'],
  ['answered', 'good'],
  ['failed', 'bad'],
  ['expired', 'bad'],
]);

/** Of a run, an agent, a step or an ask. */
export function toneOf(status: string): Tone {
  return TONES.get(status) ?? 'plain';
}

/** The API calls a run `running` also while it is paused or only waits. */
export function shownStatus({ status, paused, agents }: Run): string {
  if (status !== 'running') return status;
  if (paused) return 'paused';
  const statuses = new Set(agents.map((agent) => agent.status));
  return statuses.has('waiting') && !statuses.has('running') && !statuses.has('ready') ? 'waiting' : status;
}

export function Status({ status }: { status: string }): VNode {
  return <Badge tone={toneOf(status)}>{status}</Badge>;
}
