// The layers below word a way out for the command line. An HTTP client has fields and routes instead.
const WAYS_OUT: [commandLine: RegExp, http: string][] = [
  [/"ray --list" shows/, 'GET /runs shows'],
  [/"ray asks" lists/, 'GET /asks lists'],
  [/"ray history (\S+)" (lists|shows)/, 'GET /runs/$1/history $2'],
  [/Give one with --input, or INPUT for run\.sh\./, 'Start it with an "input".'],
  [/Resume with a higher --budget\./, 'Retry it with a higher "budget".'],
  [/([Rr]aise|`, or|backend with) --(timeout|model|backend)\b/, '$1 $2 in config.toml'],
  [/Pass --dangerously-skip-permissions/, 'Set dangerously_skip_permissions in config.toml'],
  [/or pass --dangerously-skip-permissions=false/, 'or turn off dangerously_skip_permissions in config.toml'],
  [/or pass --dangerously-skip-permissions/, 'or set dangerously_skip_permissions in config.toml'],
  [/Use --force to replace it\./, 'Delete it first, or import a zip and choose to replace it (force=true).'],
  [/repeat the command with --acknowledge-risk\./, 'install it on the command line, which lets you accept that risk.'],
  [/See what it has with: ray skill browse --source \S+/, 'Add it as a tap to see what it has.'],
  [/See: ray skill tap list/, 'GET /taps lists them.'],
];

export function forHttp(message: string): string {
  return WAYS_OUT.reduce((text, [commandLine, http]) => text.replace(commandLine, http), message);
}
