import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { DaemonEvent } from '../../server/api/events.js';
import { addressOf } from './http.js';

const RETRY_MS = 1500;
const NAME = 'ray.events.v1';

type Message = DaemonEvent | { type: 'connected' | 'lost' };

const listeners = new Set<(message: Message) => void>();

/**
 * Browsers allow six connections to a host over all tabs, and each notification opens a tab. So the tab that holds
 * the lock reads the stream, and passes it on to the others.
 */
export function connect(): void {
  // Browsers offer locks only over HTTPS or on localhost.
  if (!navigator.locks) {
    readStream(deliver);
    return;
  }
  const tabs = new BroadcastChannel(NAME);
  tabs.onmessage = ({ data }: MessageEvent<Message>): void => deliver(data);
  const share = (message: Message): void => {
    tabs.postMessage(message);
    deliver(message);
  };
  navigator.locks.request(NAME, () => new Promise<never>(() => readStream(share)));
}

/** After `connected`, events may have been missed. */
export function useEvents(listener: (message: Message) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const call = (message: Message): void => latest.current(message);
    listeners.add(call);
    return (): void => void listeners.delete(call);
  }, []);
}

export function useConnected(): boolean {
  const [connected, setConnected] = useState(true);
  useEvents(({ type }) => setConnected(type !== 'lost'));
  return connected;
}

function readStream(onMessage: (message: Message) => void): void {
  const source = new EventSource(addressOf('/events'));
  source.onopen = (): void => onMessage({ type: 'connected' });
  source.onmessage = ({ data }: MessageEvent<string>): void => onMessage(JSON.parse(data));
  // EventSource's own retry gives up for good at an error status, such as a proxy's while the daemon restarts.
  source.onerror = (): void => {
    source.close();
    onMessage({ type: 'lost' });
    setTimeout(() => readStream(onMessage), RETRY_MS);
  };
}

function deliver(message: Message): void {
  for (const listener of listeners) listener(message);
}
