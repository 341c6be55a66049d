input: Add a --version flag
# Scripts run in an empty folder, with these files in it.
files:
  CHANGELOG.md: |
    - First release
answers: [approve]
expect:
  path: [1_START, 2_ASK, 3_ADD]
  asks: [Add a --version flag]
  result: ADDED
  files:
    CHANGELOG.md: |
      - First release
      - Add a --version flag
