language: emoji100
name: Emoji100
bench_version: 1.1.0
license: CC0-1.0
vocabulary: vocabulary.md
vocabulary_sheet: vocabulary.csv
root_count: 100
spec: spec.md
corpus: corpus.jsonl
cases: [../../cases/emoji100, ../../cases/shared]
decoder_model: HuggingFaceTB/SmolLM2-360M-Instruct
