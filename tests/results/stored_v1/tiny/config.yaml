language: tiny
license: CC0-1.0
corpus: rows.csv
vocabulary: roots.csv
cases: [cases.jsonl]
columns: {meaning_slots: [thing], success_keys: [thing]}
controls: [no_primer]
coverage: []
axes: [compression, recoverability, {axis: learnability, shot_schedule: [0, 1]}, task_effectiveness, expressivity]
examples: 1
veyru: {baselines: [codebook], budgets: 150, postmortem: false, seeds: 42, rounds: 1, turns: 2}
