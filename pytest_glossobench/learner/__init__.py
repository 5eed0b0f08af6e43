"""A small statistical learner of languages, with no pretraining."""
