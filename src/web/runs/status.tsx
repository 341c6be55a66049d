import type { VNode } from 'preact';
import { Badge, type Tone } from '../parts/layout.js';

const TONES = new Map<string, Tone>([
  ['running', 'info'],
  ['asking', 'warn'],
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

export function Status({ status }: { status: string }): VNode {
  return <Badge tone={toneOf(status)}>{status}</Badge>;
}
