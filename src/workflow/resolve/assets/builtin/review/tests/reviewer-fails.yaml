description: A review that lacks a reviewer does not pass for a clean one.
replies:
  1_START: { json: { notes: "", base: main, patch: change.patch, size: 1 file changed, empty: false } }
  REVIEW: '{"findings": []}'
  REVIEW@main_review2: { fail: no credit }
expect:
  path: { main: [1_START, 2_FORK] }
  error: no credit
