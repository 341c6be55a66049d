import * as z from 'zod';
import { hasCode, RayError } from '../../base/error.js';
import { followRun } from '../../runner/engine/events.js';
import { DaemonEvent, EventsQuery } from '../api/events.js';
import type { Daemon } from '../daemon.js';
import { EventTranslator, type EventWithRefs, withTexts } from '../events/translate.js';
import { type App, route } from '../http/route.js';
import { type Frame, streamEvents } from '../http/stream.js';

const Headers = z.object({ 'last-event-id': z.string().optional() });
const STREAM = {
  description: 'One event in each `data:` line',
  content: { 'text/event-stream': { schema: DaemonEvent } },
} as const;

/** A journal entry, and which of its events. */
interface Position {
  seq: number;
  index: number;
}

export function eventRoutes(app: App, daemon: Daemon): void {
  route(app, 'get', '/events', 'Follow every run, from now on', {
    query: EventsQuery,
    headers: Headers,
    responses: { 200: STREAM },
  }).handle((c) => {
    const from = c.req.valid('header')['last-event-id'] || daemon.events.lastId;
    const { types = [] } = c.req.valid('query');
    return streamEvents(c, daemon.closing, (signal) => daemonFrames(daemon, from, types, signal));
  });

  route(app, 'get', '/runs/{id}/output', 'Follow one run, from its start to its end', {
    headers: Headers,
    responses: { 200: STREAM, 204: { description: 'Last-Event-ID is the end of the run' } },
  }).handle(async (c) => {
    const { id } = c.req.param();
    const after = positionOf(c.req.valid('header')['last-event-id'] || '0.0');
    const { ending, seq } = await daemon.engine.state(id);
    // Without this an EventSource would connect again for ever.
    if (ending && after.seq >= seq) return c.body(null, 204);
    return streamEvents(c, daemon.closing, (signal) => runFrames(daemon, id, after, signal));
  });
}

async function* daemonFrames(
  daemon: Daemon,
  from: string,
  types: string[],
  signal: AbortSignal,
): AsyncGenerator<Frame> {
  // Send an id at once, so that a reader that disconnects before its first event misses nothing.
  if (from === daemon.events.lastId) yield { id: from };
  for await (const { id, event } of daemon.events.after(from, signal)) {
    if (types.length === 0 || event.type === 'stream_reset' || types.includes(event.type))
      yield { id, data: withTextsIfKept(daemon, event) };
  }
}

async function* runFrames(daemon: Daemon, runId: string, after: Position, signal: AbortSignal): AsyncGenerator<Frame> {
  const translator = new EventTranslator(runId);
  let unsent: number | undefined;
  for await (const entry of followRun(daemon.engine, runId, 0, signal)) {
    const { seq } = entry;
    const events = translator.translate(entry);
    unsent = events.length === 0 && seq > after.seq ? seq : undefined;
    for (const [index, event] of events.entries()) {
      if ((seq - after.seq || index - after.index) > 0)
        yield { id: `${seq}.${index}`, data: withTextsIfKept(daemon, event) };
    }
  }
  // The last entry may make no event. Its id is still sent, so that a reconnect gets the 204.
  if (unsent) yield { id: String(unsent) };
}

/** Undefined if the run, and so the event's text, has been deleted. */
function withTextsIfKept({ engine }: Daemon, event: EventWithRefs): DaemonEvent | undefined {
  try {
    return withTexts(event, (runId) => engine.blobs(runId));
  } catch (error) {
    if (hasCode(error, 'not_found', 'damaged')) return undefined;
    throw error;
  }
}

function positionOf(id: string): Position {
  const [, seq, index] = /^(\d+)(?:\.(\d+))?$/.exec(id) ?? [];
  if (seq !== undefined) return { seq: Number(seq), index: Number(index ?? Number.POSITIVE_INFINITY) };
  throw new RayError('usage', `Last-Event-ID: ${JSON.stringify(id)} is not an id of this stream.`);
}
