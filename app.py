"""PLL Studio in the browser. Start it with `pll app`."""

from pll_core.ui.navigation import route

route()
