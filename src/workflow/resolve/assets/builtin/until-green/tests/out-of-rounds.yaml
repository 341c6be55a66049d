vars: { test: exit 1 }
replies:
  2_TEST: { fail: still red }
  WORK: { json: { status: worked, summary: Tried. } }
expect:
  error: has taken its 22 steps
