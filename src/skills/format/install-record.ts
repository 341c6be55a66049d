import * as z from 'zod/mini';

export const InstallRecord = z.object({
  /** Of this format. */
  version: z.literal(1),
  /** What `ray skill install` would be given, or `starter`. */
  source: z.string(),
  /** A commit, or a version on ClawHub. */
  revision: z.optional(z.string()),
  /** Of the skill's files as installed. */
  sha256: z.string(),
  installedAt: z.string(),
});
export type InstallRecord = z.infer<typeof InstallRecord>;
