from pytest_glossobench.cli.main import main

raise SystemExit(main())
