input: Make sum add
vars: { test: exit 0, attempts: 2 }
replies:
  CODE@main_try1: { json: { approach: Nothing is needed., commit_message: Nothing } }
  CODE@main_try2: { fail: no credit }
expect:
  path: [1_START, 2_FORK, 3_RANK]
  error: No attempt gave a change.
