"""The `pll` command."""
