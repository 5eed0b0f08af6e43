"""The `glossobench` command: a module a subcommand."""
