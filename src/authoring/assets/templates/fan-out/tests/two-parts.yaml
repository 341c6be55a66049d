input: Can we upgrade the database?
replies:
  1_START: |
    <fork input="Which queries would break?">WORKER</fork>
    <fork input="How long is the downtime?">WORKER</fork>
    <join>2_MERGE</join>
  # Workers are numbered in the order of their forks.
  WORKER@main_worker1: No query breaks.
  WORKER@main_worker2: Ten minutes.
  2_MERGE: Yes, with ten minutes of downtime.
expect:
  path:
    main:
      - 1_START
      - { state: 2_MERGE, input: { contains: [No query breaks., Ten minutes.] } }
    main_worker1: [{ state: WORKER, input: Which queries would break? }]
    main_worker2: [{ state: WORKER, input: How long is the downtime? }]
  result: Yes, with ten minutes of downtime.
