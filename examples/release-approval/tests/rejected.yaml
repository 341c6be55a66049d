answers:
  - { text: later, refused: true }
  - reject
expect:
  asks: ["# Unreleased"]
  result: Rejected. No notes were written.
