input: Make sum add
vars: { test: node check.mjs, attempts: 2 }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  CODE:
    {
      json: { approach: Adds., commit_message: Make sum add },
      files: { sum.mjs: "export const sum = (a, b) => a + b;" },
    }
answers: [drop]
expect:
  path: [1_START, 2_FORK, 3_RANK, 4_PICK, DROPPED]
  result: drop
  files: { sum.mjs: { contains: a - b } }
