import { join, parse } from 'node:path';
import { messageOf, RayError } from '../base/error.js';
import { didYouMean } from '../language/states/suggest.js';
import { libraryFor } from '../runner/skills/library.js';
import { resolverFor } from '../runner/skills/resolver.js';
import type { Library } from '../skills/library/library.js';
import { listWorkflows } from '../skills/library/workflows.js';
import type { Places } from '../store/places.js';
import { describeWorkflow, type WorkflowDescription } from '../workflow/analysis/describe.js';
import { identityOf } from '../workflow/analysis/references.js';
import { type Discovery, discoverWorkflows } from '../workflow/resolve/discover.js';
import type { Entry, Resolver } from '../workflow/scope/scope.js';
import { FolderWatch } from './folder-watch.js';

/** A scan older than this is repeated, since not every change is watched, such as one in a callee outside the roots. */
const FRESH_MS = 5000;

export interface CatalogEntry {
  /** A path, or `skill:NAME`. */
  specifier: string;
  entry: Entry;
  description: WorkflowDescription;
}

/** The workflows in the roots, and the installed skills that are workflows. */
export class WorkflowCatalog {
  problems: Discovery['problems'] = [];
  private readonly skillFolders: string[];
  private readonly resolver: Resolver;
  private readonly library: Library;
  private readonly watch: FolderWatch = new FolderWatch(() => void this.rescan());
  private readonly listeners: Set<() => void> = new Set();
  private byId: Map<string, CatalogEntry> = new Map();
  private scannedAt = 0;
  private fingerprint = '';
  private scanning: Promise<void> = Promise.resolve();
  private queued = false;

  constructor(
    private readonly roots: string[],
    places: Places,
    project: string,
    private readonly log: (message: string) => void,
  ) {
    this.resolver = resolverFor(places, project, { offline: true });
    this.library = libraryFor(places, project);
    this.skillFolders = [this.library.folder, join(project, '.raymond', 'skills')];
  }

  /** Sorted by id. */
  async list(): Promise<CatalogEntry[]> {
    await this.rescanIfStale();
    return [...this.byId.values()];
  }

  async rescanIfStale(): Promise<void> {
    if (Date.now() - this.scannedAt > FRESH_MS) await this.rescan();
  }

  /** As of the last scan. */
  get size(): number {
    return this.byId.size;
  }

  /** As the last scan saw it. */
  find(id: string): CatalogEntry | undefined {
    return this.byId.get(id);
  }

  /** Looks at the disk again before it throws `not_found`. */
  async get(id: string): Promise<CatalogEntry> {
    if (!this.byId.has(id)) await this.rescan();
    const listed = this.byId.get(id);
    if (listed) return listed;
    const broken = this.problems.find(({ path }) => [parse(path).base, parse(path).name].includes(id));
    if (broken) throw new RayError('not_found', `the workflow ${id} is left out: ${broken.error}`);
    const hint =
      didYouMean(id, [...this.byId.keys()]) || ' GET /workflows lists them, and GET /problems the broken ones.';
    throw new RayError('not_found', `no workflow has the id ${JSON.stringify(id)}.${hint}`);
  }

  /** Resolves once a scan that began after this call is done. */
  rescan(): Promise<void> {
    if (this.queued) return this.scanning;
    this.queued = true;
    this.scanning = this.scanning
      .then(() => {
        this.queued = false;
        return this.scan();
      })
      .catch((error) => this.log(`the scan for workflows failed: ${messageOf(error)}`));
    return this.scanning;
  }

  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return (): void => void this.listeners.delete(listener);
  }

  close(): void {
    this.watch.close();
  }

  private async scan(): Promise<void> {
    this.watch.setRoots([...this.roots, ...this.skillFolders]);
    const { workflows, problems } = await discoverWorkflows(this.roots, this.resolver);
    const found = new Map<string, CatalogEntry>();
    for (const each of workflows) found.set(each.description.id, { specifier: each.entry.scope.location, ...each });
    await this.addSkills(found, problems);

    const known = new Set(this.problems.map(({ error }) => error));
    for (const { error } of problems) if (!known.has(error)) this.log(`left out: ${error}`);
    this.problems = problems;
    this.byId = new Map([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
    this.scannedAt = Date.now();
    const fingerprint = JSON.stringify([problems, [...this.byId.values()].map(({ description }) => description)]);
    if (fingerprint === this.fingerprint) return;
    this.fingerprint = fingerprint;
    for (const listener of this.listeners) listener();
  }

  private async addSkills(found: Map<string, CatalogEntry>, problems: Discovery['problems']): Promise<void> {
    for (const { specifier, folder } of listWorkflows(this.library)) {
      try {
        const entry = await this.resolver.resolve(specifier, folder);
        const description = await describeWorkflow(entry, this.resolver);
        const holder = found.get(description.id)?.entry.scope;
        if (!holder) found.set(description.id, { specifier, entry, description });
        else if (identityOf(holder) !== identityOf(entry.scope)) {
          const error = `the id ${description.id} of ${specifier} is taken by ${holder.location}. Give one of them another id.`;
          problems.push({ path: folder, error });
        }
      } catch (error) {
        problems.push({ path: folder, error: messageOf(error) });
      }
    }
  }
}
