// The daemon's and the cluster's rows come as text, so their verdicts are read from it.

/** @typedef {{ work: string, measured: string, goal: string }} Row */

/** @param {Row} row @returns {boolean | undefined} undefined if the row has no goal that can be judged */
export function meetsGoal({ measured, goal }) {
  // Work that does not complete throws, and gives no row.
  if (goal === 'completes') return true;
  const [limit] = quantities(goal === 'none' ? '0 ms' : goal);
  const values = quantities(measured).filter(({ unit }) => unit === limit?.unit);
  if (!limit || values.length === 0) return undefined;
  return values.every(({ value }) => (goal.startsWith('at least') ? value >= limit.value : value <= limit.value));
}

/** @param {string} text @returns {{ value: number, unit: string }[]} */
function quantities(text) {
  return [...text.matchAll(/(\d[\d,.]*) (ms|s|MB|times)\b/g)].map(([, digits = '', unit = '']) => {
    const value = Number(digits.replaceAll(',', ''));
    return unit === 's' ? { value: value * 1000, unit: 'ms' } : { value, unit };
  });
}
