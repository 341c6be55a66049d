description: The agent declines a job that no honest edit can do.
vars: { test: exit 1 }
replies:
  WORK: { json: { status: blocked, summary: The database is not running. } }
expect:
  path: [1_START, 2_TEST, WORK, BLOCKED]
  error: The database is not running.
