description: A commit that fails goes to an agent, then through the tests, the review and a new approval.
input: Make sum add
vars: { test: node check.mjs, finish: pr }
files:
  sum.mjs: "export const sum = (a, b) => a - b;"
  check.mjs: "import { sum } from './sum.mjs'; if (sum(1, 2) !== 3) throw new Error(`got ${sum(1, 2)}`);"
replies:
  2_PLAN: Use + in sum.mjs.
  5_CODE: { text: Done., files: { sum.mjs: "export const sum = (a, b) => a + b;" } }
  7_REVIEW: { json: { verdict: pass, findings: It is sound., commit_message: Make sum add } }
  COMMIT: [{ fail: the hook wants a README }, 0123abc]
  RESOLVE: { text: Done., files: { README.md: sum adds. } }
  PULL_REQUEST: https://example.com/pull/1
answers: [go, approve, approve]
expect:
  path:
    [
      1_START,
      2_PLAN,
      3_APPROVE_PLAN,
      4_SETUP,
      5_CODE,
      6_TEST,
      7_REVIEW,
      8_APPROVE,
      9_FINISH,
      COMMIT,
      RESOLVE,
      6_TEST,
      7_REVIEW,
      8_APPROVE,
      9_FINISH,
      COMMIT,
      PULL_REQUEST,
    ]
  result: https://example.com/pull/1
  files: { sum.mjs: { contains: a - b } }
