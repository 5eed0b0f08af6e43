"""Works out a language from examples of its use, with no pretraining."""
