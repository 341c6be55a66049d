expect:
  path: [1_START, UP_TO_DATE]
  result: Already up to date with main.
