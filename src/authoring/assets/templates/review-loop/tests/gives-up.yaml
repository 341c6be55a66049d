input: Add a --version flag
# A single reply serves every visit.
replies:
  1_START: <goto>2_ROUND</goto>
  3_REVIEW: <result>The help text lacks the flag.</result>
  4_REVISE: <goto>2_ROUND</goto>
expect:
  result: "NOT PASSED: 3 reviews each found faults."
