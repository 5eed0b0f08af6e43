language: terse
license: CC0-1.0
corpus: rows.csv
axes: [compression]
fidelity: {model: cross-encoder/nli-MiniLM2-L6-H768}
study: {by: [style]}
