import * as z from 'zod/mini';
import { RayError } from '../../base/error.js';
import { parseReply, requestClawHub } from './clawhub-request.js';
import type { Listing } from './listing.js';
import type { SourceSettings } from './settings.js';
import { type ClawHubSource, type GitSource, parseGitSource } from './source.js';

export interface ClawHubDownload {
  /** `@owner/slug`. */
  label: string;
  version?: string;
  suspicious: boolean;
  /** A zip, or the commit that ClawHub scanned if the files are on GitHub. */
  content: Buffer | GitSource;
}

const MAX_PAGE = 200;
const MAX_PAGES = 100;

const text = z.nullish(z.string());
const time = z.nullish(z.number());
const release = z.nullish(z.object({ version: z.string() }));
const item = z.object({
  slug: z.string(),
  summary: text,
  version: text,
  latestVersion: release,
  topics: z.nullish(z.array(z.string())),
  ownerHandle: text,
  install: z.nullish(z.object({ reference: text })),
  createdAt: time,
  updatedAt: time,
});
type Item = z.infer<typeof item>;

export async function searchClawHub(query: string, limit: number, settings: SourceSettings): Promise<Listing[]> {
  const reply = await requestClawHub('search', { q: query, limit: String(Math.min(limit, MAX_PAGE)) }, settings);
  return parseReply(reply, z.object({ results: z.array(item) })).results.map(toListing);
}

export async function browseClawHub(limit: number, settings: SourceSettings): Promise<Listing[]> {
  const page = z.object({ items: z.array(item), nextCursor: text });
  const listings: Listing[] = [];
  let cursor: string | undefined;
  // A short page, or an empty one, is not the end: only a missing cursor is.
  for (let count = 0; count < MAX_PAGES && listings.length < limit; count++) {
    const size = String(Math.min(limit - listings.length, MAX_PAGE));
    const { items, nextCursor } = parseReply(await requestClawHub('skills', { limit: size, cursor }, settings), page);
    listings.push(...items.map(toListing));
    if (!nextCursor || nextCursor === cursor) break;
    cursor = nextCursor;
  }
  return listings.slice(0, limit);
}

export async function downloadFromClawHub(
  { owner, slug }: ClawHubSource,
  settings: SourceSettings,
): Promise<ClawHubDownload> {
  const flag = z.nullish(z.boolean());
  const detail = parseReply(
    await requestClawHub(`skills/${slug}`, { ownerHandle: owner }, settings, labelOf(owner, slug)),
    z.object({
      latestVersion: release,
      owner: z.nullish(z.object({ handle: text })),
      moderation: z.nullish(z.object({ isSuspicious: flag, isMalwareBlocked: flag })),
    }),
  );
  const ownerHandle = detail.owner?.handle ?? owner;
  const label = labelOf(ownerHandle, slug);
  if (owner && ownerHandle?.toLowerCase() !== owner.toLowerCase()) {
    throw new RayError('not_found', `${labelOf(owner, slug)}: ClawHub offers ${label} instead. Ask for that by name.`);
  }
  if (detail.moderation?.isMalwareBlocked) throw new RayError('invalid', `${label}: ClawHub blocks it as malware.`);

  const reply = await requestClawHub('download', { slug, ownerHandle }, settings, label);
  // The file's name has the version that was sent, even if another came out between the two requests.
  const fileName = /filename="(.+)\.zip"/.exec(reply.headers.get('content-disposition') ?? '')?.[1];
  const version = fileName?.startsWith(`${slug}-`) ? fileName.slice(slug.length + 1) : detail.latestVersion?.version;
  const found = { label, version, suspicious: detail.moderation?.isSuspicious === true };
  if (!reply.headers.get('content-type')?.includes('json')) return { ...found, content: reply.body };

  const { repo, commit, path } = parseReply(
    reply,
    z.object({
      repo: z.string().check(z.regex(/^\w[\w.-]*\/[\w.-]+$/)),
      commit: z.string().check(z.regex(/^[0-9a-f]{40}$/i)),
      path: z.string().check(z.regex(/^[^#]*$/)),
    }),
  );
  const content = parseGitSource(`${repo}/${path}#${commit}`, settings.gitUrl);
  if (!content) throw new RayError('invalid', `${label}: ClawHub points to ${repo}, which is no repository.`);
  return { ...found, content };
}

function toListing({ slug, summary, version, latestVersion, topics, ownerHandle, install, ...times }: Item): Listing {
  // A search also finds what skills.sh lists on GitHub. On ClawHub, that owner and slug may be someone else's skill.
  const inRepository = /^skills-sh:(.+)/.exec(install?.reference ?? '')?.[1];
  const dateOf = (ms: number | null | undefined): string | undefined =>
    ms ? (new Date(ms).toJSON() ?? undefined) : undefined;
  return {
    name: slug,
    description: summary ?? '',
    version: version ?? latestVersion?.version,
    tags: topics ?? [],
    source: inRepository ?? labelOf(ownerHandle, slug),
    submittedBy: ownerHandle ?? undefined,
    dateAdded: dateOf(times.createdAt),
    dateModified: dateOf(times.updatedAt),
  };
}

function labelOf(owner: string | null | undefined, slug: string): string {
  return owner ? `@${owner}/${slug}` : `@${slug}`;
}
