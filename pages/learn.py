"""How does it work?"""

from pll_core.ui.learn import stage
from pll_core.ui.shell.navigation import page

with page():
    stage.show()
