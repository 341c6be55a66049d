/** Writes a command's result to stdout, ending in a newline. Node drains the pipe before it exits by itself. */
export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
}

/** What `--json` prints for a call that failed before it had a report. */
export function printFailure(error: { code: string; message: string }, runId: string | undefined): void {
  printJson({ status: 'failed', run_id: runId ?? null, cost_usd: 0, error });
}

/** Writes a message for people to stderr. */
export function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Writes a message with the `ray:` prefix, which sets it apart from progress. */
export function warn(message: string): void {
  say(`ray: ${message}`);
}

/** Replaces the control characters with which a model's, script's or user's text could control the terminal. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

/** Prints rows in aligned columns, one line a row. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
  if (lines.length > 0) print(lines.map((line) => line.trimEnd()).join('\n'));
}

export function formatUsd(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2)}`;
}

/** Whether a person can be asked. Stdout may be a file, since only the result goes there. */
export function onTerminal(): boolean {
  return process.stderr.isTTY === true && process.stdin.isTTY === true;
}
