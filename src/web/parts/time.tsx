import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ago, duration } from '../format.js';
import { Badge } from './layout.js';

const HOUR = 3_600_000;

export function Ago({ at }: { at: string }): VNode {
  return <Time at={at}>{ago(useNow(30_000) - Date.parse(at))}</Time>;
}

/** The time since `at`, counting. */
export function Since({ at }: { at: string }): VNode {
  return <Time at={at}>{duration(Math.max(1000, useNow(1000) - Date.parse(at)))}</Time>;
}

export function Countdown({ to }: { to: string }): VNode {
  const left = Date.parse(to) - useNow(1000);
  return (
    <Badge tone={left < HOUR / 12 ? 'bad' : left < HOUR ? 'warn' : 'plain'}>
      <Time at={to}>{left > 0 ? `${duration(Math.max(1000, left))} left` : 'Deadline passed'}</Time>
    </Badge>
  );
}

export function Time({ at, children }: { at: string; children?: string }): VNode {
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {children ?? date.toLocaleTimeString()}
    </time>
  );
}

function useNow(every: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick(Date.now()), every);
    return (): void => clearInterval(timer);
  }, [every]);
  return Date.now();
}
