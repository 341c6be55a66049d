input: v1.4.0
answers: [approve]
expect:
  path: [1_DRAFT, sign-off/1_PRESENT, confirm/1_ASK, confirm/2_ANSWER, sign-off/2_RETURN, 2_PUBLISH]
  asks:
    - contains: ["# v1.4.0", Publish these release notes?]
  result: { contains: Approved. }
  files:
    .raymond/tasks/test-run/main/RELEASE_NOTES.md: { contains: "# v1.4.0" }
