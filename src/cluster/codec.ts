import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import type { Text } from '../machine/text.js';
import { blobsOf } from '../store/store.js';
import type { Shared } from './shared.js';

/** Temporal refuses a payload of 2 MB, and a history of 50 MB. */
const MAX_INLINE_BYTES: number = 32 * 1024;
const ENCODING = 'ray/blob-1';

/** Keeps a large payload, such as 10,000 forks or a snapshot, among its run's blobs, and gives Temporal a reference. */
export function referenceCodec(shared: Shared): PayloadCodec {
  function encode(payload: Payload, workflowId: string | undefined): Payload {
    const large = (payload.data?.length ?? 0) > MAX_INLINE_BYTES;
    if (!large || workflowId === undefined || textOf(payload.metadata?.encoding) !== 'json/plain') return payload;
    const runId = shared.runIdOf(workflowId);
    const blob = blobsOf(shared.store.folderOf(runId)).putText(textOf(payload.data));
    return payloadOf(ENCODING, JSON.stringify({ runId, blob }));
  }

  function decode(payload: Payload): Payload {
    if (textOf(payload.metadata?.encoding) !== ENCODING) return payload;
    const { runId, blob }: { runId: string; blob: Text } = JSON.parse(textOf(payload.data));
    return payloadOf('json/plain', blobsOf(shared.store.folderOf(runId)).getText(blob));
  }

  return {
    encode: async (payloads: Payload[], context?: SerializationContext): Promise<Payload[]> =>
      payloads.map((payload) => encode(payload, context?.workflowId)),
    decode: async (payloads: Payload[]): Promise<Payload[]> => payloads.map(decode),
  };
}

function payloadOf(encoding: string, text: string): Payload {
  return { metadata: { encoding: Buffer.from(encoding) }, data: Buffer.from(text) };
}

function textOf(bytes: Uint8Array | null | undefined): string {
  return Buffer.from(bytes ?? []).toString();
}
