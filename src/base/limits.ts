export const MIB: number = 1024 * 1024;

/** An input, an answer or a step's output. */
export const MAX_TEXT_BYTES: number = 16 * MIB;
/** A state file or a manifest. */
export const MAX_FILE_BYTES: number = MIB;
export const MAX_ZIP_BYTES: number = 100 * MIB;
export const MAX_ZIP_ENTRIES: number = 10_000;
export const MAX_AGENTS: number = 10_000;
export const MAX_STACK: number = 1_000;
export const MAX_WORKFLOW_NESTING: number = 4;
export const MAX_PARALLEL_SCRIPTS: number = 64;
/** Events that no state waits for yet, and steering texts that no turn has taken yet. */
export const MAX_EARLY_EVENTS: number = 1_000;
export const MAX_VALUES: number = 1_000;
