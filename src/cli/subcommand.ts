import type { Command } from 'commander';

export type Subcommands = Record<string, Subcommand>;

export interface Subcommand {
  summary: string;
  /** A workflow of the same name, which older versions would have run, still runs if no argument follows. */
  yields?: boolean;
  /** A command's code is loaded only when it runs. `define` adds its arguments, options and action. */
  load(): Promise<{ define(command: Command, all: Subcommands): void }>;
}
