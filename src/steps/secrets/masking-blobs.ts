import type { BlobRef, Blobs, Text } from '../../machine/text.js';
import type { Secrets } from './secrets.js';

/** Masks the secrets in all that it stores, and puts them back in the texts that it reads. */
export function maskingBlobs(blobs: Blobs, secrets: Secrets): Blobs {
  return {
    putText(text: string): Text {
      const { masked, masks } = secrets.maskAndLocate(text);
      if (masks.length === 0) return blobs.putText(text);
      return { ...blobs.putBytes([Buffer.from(masked)]), masks: blobs.putText(JSON.stringify(masks)) };
    },
    getText(text: Text): string {
      const stored = blobs.getText(text);
      if (typeof text === 'string' || text.masks === undefined) return stored;
      return secrets.reveal(stored, JSON.parse(blobs.getText(text.masks)));
    },
    putBytes: (chunks: Iterable<Buffer>): BlobRef =>
      blobs.putBytes(secrets.isEmpty() ? chunks : secrets.maskBytes(chunks)),
    pathOf: (blob: BlobRef): string => blobs.pathOf(blob),
  };
}
