description: Each answer reaches its own reviewer, in whatever order they come.
input: Move the archive to the cloud
answers:
  - { agent: main_review3, text: approve }
  - { agent: main_review2, text: The contract forbids it. }
  - approve
expect:
  result: |
    NOT APPROVED
    - security: approve
    - legal: The contract forbids it.
    - finance: approve
