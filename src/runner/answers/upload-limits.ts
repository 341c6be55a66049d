import { MIB } from '../../base/limits.js';
import type { Uploads } from '../../language/asks/ask-spec.js';

export interface UploadLimits {
  maxCount: number;
  maxSize: number;
  maxTotalSize: number;
}

/** The ask's own limits, else those of the place where the answer arrives, else ray's. */
export function uploadLimits(uploads: Uploads, defaults: Partial<UploadLimits> = {}): UploadLimits {
  const own: Partial<UploadLimits> = uploads.mode === 'bucket' ? uploads : { maxCount: uploads.slots.length };
  return {
    maxCount: own.maxCount ?? defaults.maxCount ?? 10,
    maxSize: own.maxSize ?? defaults.maxSize ?? 10 * MIB,
    maxTotalSize: own.maxTotalSize ?? defaults.maxTotalSize ?? 100 * MIB,
  };
}
