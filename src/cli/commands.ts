import type { Subcommands } from './subcommand.js';

export const SUBCOMMANDS: Subcommands = {
  asks: { summary: 'List the open asks', load: () => import('./commands/asks.js') },
  history: { summary: "Show a run's steps, costs and answers", load: () => import('./commands/history.js') },
  rewind: { summary: 'Make a new run from an earlier step or ask', load: () => import('./commands/rewind.js') },
  cancel: { summary: 'End a run for good', load: () => import('./commands/cancel.js') },
  gc: { summary: 'Remove finished runs', load: () => import('./commands/gc.js') },
  export: { summary: 'Write a run to a zip, to go on with it elsewhere', load: () => import('./commands/export.js') },
  import: { summary: 'Add an exported run to this machine', load: () => import('./commands/import.js') },
  emit: { summary: "Hand over a script's transition", load: () => import('./commands/emit.js') },
  lint: { summary: 'Find mistakes in a workflow without running it', load: () => import('./commands/lint.js') },
  diagram: { summary: 'Draw a workflow as Mermaid or as a page', load: () => import('./commands/diagram.js') },
  convert: { summary: 'Turn a folder or zip into one YAML file', load: () => import('./commands/convert.js') },
  inspect: {
    summary: "Show a workflow's input, budget and whether it asks",
    load: () => import('./commands/inspect.js'),
  },
  serve: { summary: 'Serve the HTTP API and the web inbox', load: () => import('./commands/serve.js') },
  mcp: { summary: 'Offer workflows as tools to an MCP client', load: () => import('./commands/mcp.js') },
  skill: { summary: 'Install, find and manage skills', load: () => import('./commands/skill.js') },
  new: { summary: 'Make a skill package from a template', load: () => import('./commands/new.js') },
  test: { summary: "Run a workflow's cases, with no model", load: () => import('./commands/test.js') },
  pack: { summary: 'Zip a workflow with the workflows it calls', load: () => import('./commands/pack.js') },
  doctor: { summary: 'Check the agent CLIs, the config and the store', load: () => import('./commands/doctor.js') },
  completion: { summary: 'Print the completion script for a shell', load: () => import('./commands/completion.js') },
  worker: { summary: "Execute a cluster's steps", load: () => import('./commands/worker.js') },
};
