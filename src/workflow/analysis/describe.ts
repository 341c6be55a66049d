import { MANIFEST_FILE, type Manifest } from '../manifest/manifest.js';
import type { Entry, Resolver } from '../scope/scope.js';
import type { Unresolved } from './references.js';
import { qualifiedName, type ScanOptions, scanForAsks } from './scan.js';

/** A workflow as `ray inspect --json` and `GET /workflows/{id}` give it. */
export interface WorkflowDescription {
  id: string;
  name: string;
  description: string;
  input: Manifest['input'];
  /** A JSON Schema for each value that a run starts with. */
  inputs?: Manifest['inputs'];
  /** USD; 0 if the manifest sets none. */
  default_budget: number;
  requires_human_input: boolean;
  backend?: Manifest['backend'];
  /** Present if each run gets a git worktree. */
  workspace?: Manifest['workspace'];
  /** The chain of files that leads to an ask, or the manifest if that says `true`. */
  human_input_reason: string[];
  unresolved_references: Unresolved[];
}

/** Throws a RayError if the workflow's own manifest is broken. */
export async function describeWorkflow(
  entry: Entry,
  resolver: Resolver,
  options?: ScanOptions,
): Promise<WorkflowDescription> {
  const { id, name, description, input, inputs, defaultBudget, requiresHumanInput, backend, workspace } =
    entry.scope.manifest();
  const scan = await scanForAsks(entry, resolver, options);
  const required = requiresHumanInput === 'auto' ? scan.requiresHumanInput : requiresHumanInput;
  const reason = scan.requiresHumanInput ? scan.reason : [qualifiedName(entry.scope, MANIFEST_FILE)];
  return {
    id,
    name,
    description,
    input,
    ...(inputs && { inputs }),
    default_budget: defaultBudget ?? 0,
    requires_human_input: required,
    ...(backend && { backend }),
    ...(workspace && { workspace }),
    human_input_reason: required ? reason : [],
    unresolved_references: scan.unresolved,
  };
}
