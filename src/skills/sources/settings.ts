import { MIB } from '../../base/limits.js';

/** Where skills come from. */
export interface SourceSettings {
  /** What `owner/repo` is added to. */
  gitUrl: string;
  /** Empty for none. */
  clawHubUrl: string;
  maxZipBytes: number;
  /** For one request, or one run of git. */
  timeoutMs: number;
}

export const DEFAULT_SOURCES: SourceSettings = {
  gitUrl: 'https://github.com',
  clawHubUrl: 'https://clawhub.ai',
  maxZipBytes: 5 * MIB,
  timeoutMs: 60_000,
};
