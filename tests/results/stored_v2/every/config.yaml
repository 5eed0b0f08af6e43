language: every
license: CC0-1.0
corpus: rows.jsonl
vocabulary: roots.csv
spec: spec.md
cases: [cases.jsonl]
controls: [english, no_primer]
coverage: [dolgopolsky15]
axes: [compression, recoverability, {axis: learnability, shot_schedule: [0, 2]}, task_effectiveness, expressivity]
examples: 2
max_rows: 4
preset: local
structure: {slots: {colour: {}}}
veyru:
  baselines: [english]
  budgets: 2000
  postmortem: true
  seeds: 42
  rounds: 2
  turns: 4
  postmortem_turns: 2
  probes: 1
  swaps: {round: 2}
