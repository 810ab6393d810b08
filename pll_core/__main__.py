"""`python -m pll_core` is the `pll` command."""

from pll_core.cli.main import main

raise SystemExit(main())
