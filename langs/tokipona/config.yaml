# Toki Pona was created by Sonja Lang. The licence covers the glosses, spec and cases written here.
language: tokipona
name: Toki Pona
bench_version: 1.1.0
license: CC0-1.0
origin: https://tokipona.org
third_party: true
vocabulary: vocabulary.md
root_count: 120
spec: spec.md
corpus: corpus.jsonl
cases: [../../cases/tokipona, ../../cases/shared]
decoder_model: HuggingFaceTB/SmolLM2-360M-Instruct
