import type { Command } from 'commander';

export interface Subcommand {
  summary: string;
  /** A command's code is loaded only when it runs. `define` adds its arguments, options and action. */
  load(): Promise<{ define(command: Command): void }>;
}

export const SUBCOMMANDS: Record<string, Subcommand> = {
  inspect: {
    summary: "Show a workflow's input, budget and whether it asks",
    load: () => import('./commands/inspect.js'),
  },
  skill: { summary: 'Install, find and manage skills', load: () => import('./commands/skill.js') },
};
