"""Makes `python -m glossobench` an alias of `python -m pytest_glossobench`."""

from pytest_glossobench.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
