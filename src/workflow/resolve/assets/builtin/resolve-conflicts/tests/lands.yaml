description: A marker that the agent leaves is caught, and the approved merge lands.
vars: { test: node check.mjs }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  1_START: { json: { hints: "", onto: upstream, commit: HEAD, setup: "", test: node check.mjs, status: ready } }
  2_MERGE: { fail: conflicts in sum.mjs and README.md }
  RESOLVE:
    text: "sum.mjs: kept their +."
    files: { sum.mjs: "export const sum = (a, b) => a + b;", README.md: "<<<<<<< ours" }
  FIX: { text: Done., files: { README.md: sum adds. } }
answers: [approve]
expect:
  path: [1_START, 2_MERGE, RESOLVE, 3_TEST, { state: FIX, input: { contains: README.md } }, 3_TEST, 4_APPROVE, 5_LAND]
  asks: [kept their +]
  files: { sum.mjs: { contains: a + b }, README.md: sum adds. }
