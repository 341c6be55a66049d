description: A model that decides by itself is reminded, and the person is asked all the same.
input: Acme Corp
replies:
  1_START: Acme has sold payroll software since 2009.
  2_REVIEW:
    - "<result>APPROVED: Acme Corp</result>"
    - <ask next="3_REPORT.md">Approve or reject Acme Corp?</ask>
expect:
  path: [1_START, 2_REVIEW]
  asks: [Approve or reject Acme Corp?]
  exit: 2
