# Paths are relative to this file. You need `language` and something to score.
language: {language}
# license: CC-BY-4.0            # your data's licence; none is assumed

# One row a meaning. A row needs `meaning`, and `ailang` unless a writer is set. With
# `meaning_slots` it is scored slot by slot, and with `success_keys` as a task too.
corpus: corpus.jsonl            # or a CSV or TSV file, a folder, a glob or a list

# The primer, which is all that a model is told of the language, is made from these two.
vocabulary: vocabulary.md
spec: spec.md

# cases: [cases.jsonl]          # decode, round-trip and Smatch cases

# Made for a small model: the reader gets a dictionary, and a built-in learner does the learning.
preset: local

# With no model, the modes that need one are skipped.
# decoder_model: HuggingFaceTB/SmolLM2-360M-Instruct    # the reader
# model: HuggingFaceTB/SmolLM2-360M-Instruct            # a writer, to score what it writes

length_unit: characters         # or graphemes, bytes, words, tokens:<tokenizer>
# controls: [english, no_primer]
coverage: []                    # remove this line to check the roots against basic word lists

# gates:
#   min: {{ms: 0.5}}
#   baseline: baseline.json     # written by --glossobench-save-baseline
