import { formatDuration } from '../../base/duration.js';
import type { Flow } from '../../language/states/flow.js';

/** The settings of a `Flow`, as they are written in YAML. */
export function flowFields(flow: Flow): Record<string, unknown> {
  const { next, branches, ask, wait } = flow;
  return {
    wait: wait?.event
      ? { event: wait.event, timeout: durationOf(wait.ms), timeout_next: wait.timeoutNext }
      : durationOf(wait?.ms),
    ask: ask && Object.keys(ask).length === 0 ? true : ask,
    land: flow.land,
    merge: flow.merge,
    conversation: flow.newConversation ? 'new' : undefined,
    output_schema: flow.outputSchema,
    save_as: flow.saveAs,
    switch: flow.switch?.join('.'),
    next: branches ? { ...Object.fromEntries(branches), default: next } : next,
    retries: flow.retries,
    retry_delay: durationOf(flow.retryDelayMs),
    on_error: flow.onError,
    max_visits: flow.maxVisits,
    on_limit: flow.onLimit,
  };
}

export function durationOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : formatDuration(ms);
}
