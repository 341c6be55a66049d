import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';

/** @import { Comparison, Goal, Outcome } from './compare.mjs' */
/** @import { Sample } from './scratch.mjs' */

/** @typedef {Required<Goal> & { cpuMs: number }} Figures */
/** A row that its module has measured and judged. @typedef {{ work: string, measured: string, goal: string, met?: boolean }} Row */

const COLUMNS = ['Work', 'Contender', 'Median', 'Range', '× floor', 'CPU', 'Peak memory', '× floor', 'Goal', 'Verdict'];
export const HEADER = `${line(COLUMNS)}\n${line(COLUMNS.map(() => '---'))}`;

/** @type {Record<keyof Goal, (limit: number) => string>} */
const GOAL_TEXT = {
  timeRatio: (limit) => `${limit}× the time`,
  memoryRatio: (limit) => `${limit}× the memory`,
  ms: (limit) => `under ${duration(limit)}`,
  peakMb: (limit) => `under ${limit} MB`,
};

/** @returns {string} */
export function describeMachine() {
  const hardware = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const software = `${type()} ${release()} ${process.arch}, Node ${process.versions.node}`;
  return `${hardware}; ${software}; load average ${loadavg()[0]?.toFixed(1)} at the start.`;
}

/** @param {Comparison} comparison @param {Outcome[]} outcomes @returns {string[]} */
export function outcomeLines({ work, goal }, outcomes) {
  const floor = outcomes.find(({ role }) => role === 'floor')?.samples ?? [];
  return outcomes.map(({ name, role, samples }, index) => {
    const times = samples.map(({ ms }) => ms);
    const figures = summarise(samples, floor);
    return line([
      index === 0 ? work : '',
      role === 'floor' ? `Floor: ${name}` : name,
      duration(figures.ms),
      `${duration(Math.min(...times))} to ${duration(Math.max(...times))}`,
      figure(figures.timeRatio, 2, '×'),
      duration(figures.cpuMs),
      figure(figures.peakMb, 0, ' MB'),
      figure(figures.memoryRatio, 2, '×'),
      ...(role === 'subject' ? judge(figures, goal) : ['', '']),
    ]);
  });
}

/** @param {Row[]} rows @returns {string[]} */
export function reportedLines(rows) {
  return rows.map((row) => line([row.work, 'ray', row.measured, '', '', '', '', '', row.goal, verdict(row.met)]));
}

/** @param {Sample[]} samples @param {Sample[]} floor @returns {Figures} */
function summarise(samples, floor) {
  const ms = median(samples, 'ms');
  const peakMb = median(samples, 'peakMb');
  const ratios = { timeRatio: ms / median(floor, 'ms'), memoryRatio: peakMb / median(floor, 'peakMb') };
  return { ms, peakMb, cpuMs: median(samples, 'cpuMs'), ...ratios };
}

/** @param {Figures} figures @param {Goal} goal @returns {[string, string]} */
function judge(figures, goal) {
  const limits = /** @type {[keyof Goal, number][]} */ (Object.entries(goal));
  const text = limits.map(([key, limit]) => GOAL_TEXT[key](limit)).join(', ');
  if (limits.some(([key]) => Number.isNaN(figures[key]))) return [text, 'needs GNU time'];
  return [text, verdict(limits.every(([key, limit]) => figures[key] <= limit))];
}

/** @param {boolean | undefined} met @returns {string} */
function verdict(met) {
  if (met === undefined) return '';
  return met ? 'met' : '**missed**';
}

/** @param {Sample[]} samples @param {keyof Sample} key @returns {number} */
function median(samples, key) {
  const sorted = samples.map((sample) => sample[key]).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** @param {number} ms @returns {string} */
function duration(ms) {
  return ms < 1000 ? figure(ms, 0, ' ms') : figure(ms / 1000, 2, ' s');
}

/** @param {number} value @param {number} digits @param {string} unit @returns {string} */
function figure(value, digits, unit) {
  return Number.isNaN(value) ? '' : value.toFixed(digits) + unit;
}

/** @param {string[]} cells @returns {string} */
function line(cells) {
  return `| ${cells.join(' | ')} |`;
}
