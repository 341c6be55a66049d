import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cleanUp } from './clean-ups.mjs';
import { Scratch } from './scratch.mjs';

/** @import { Sample } from './scratch.mjs' */

/** @typedef {{ runs?: number, peers: boolean, raymond?: string }} Options */

/**
 * @typedef {object} Bench
 * @property {Options} options
 * @property {(files?: Record<string, string>) => Scratch} scratch
 */

/**
 * @typedef {object} Contender
 * @property {string} name
 * @property {() => Promise<Sample>} run Throws if the result is wrong.
 * @property {() => Promise<unknown>} [warmUp] A shorter job than `run`.
 * @property {'floor' | 'subject'} [role] The goal is the subject's. Ratios are to the floor.
 */

/** @typedef {{ timeRatio?: number, memoryRatio?: number, ms?: number, peakMb?: number }} Goal */

/**
 * @typedef {object} Comparison
 * @property {string} work
 * @property {Goal} goal
 * @property {number} runs
 * @property {(bench: Bench) => Contender[] | Promise<Contender[]>} prepare
 */

/** @typedef {Contender & { samples: Sample[] }} Outcome */

/** @param {Comparison} comparison @param {Options} options @returns {Promise<Outcome[]>} */
export async function compare(comparison, options) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ray-bench-')));
  /** @type {Bench} */
  const bench = { options, scratch: (files = {}) => new Scratch(mkdtempSync(join(root, 's')), files) };
  try {
    /** @type {Outcome[]} */
    const outcomes = (await comparison.prepare(bench)).map((contender) => ({ ...contender, samples: [] }));
    for (const { warmUp, run } of outcomes) await (warmUp ?? run)();
    for (let round = 0; round < (options.runs ?? comparison.runs); round++) {
      // Each round starts with the next contender, so that none always follows the same one.
      const first = round % outcomes.length;
      for (const { samples, run } of [...outcomes.slice(first), ...outcomes.slice(0, first)]) samples.push(await run());
    }
    return outcomes;
  } finally {
    cleanUp();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
