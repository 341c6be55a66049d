input: Move the archive to the cloud
answers: [approve, Approved, approve]
expect:
  path:
    main: [1_START, 2_REPORT]
    main_review1: [REVIEW, VERDICT]
  asks: [For security review, For legal review, For finance review]
  result: { matches: ^APPROVED }
