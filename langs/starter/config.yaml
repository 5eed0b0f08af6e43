# A small compositional command language, with roots cut from Latin and its daughters.
# Its rows are model-written.
language: xx-starter
name: Starter
license: CC0-1.0
corpus: corpus.jsonl
vocabulary: vocabulary.md
spec: spec.md
decoder_model: HuggingFaceTB/SmolLM2-360M-Instruct
controls: [english, no_primer]
coverage: []  # 23 household roots are not meant to cover a basic word list
