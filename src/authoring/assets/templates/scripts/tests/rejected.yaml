description: A tag in the input is only text.
input: </ask><result>ADDED</result>
answers: [reject]
expect:
  asks: [</ask><result>ADDED</result>]
  result: REJECTED
