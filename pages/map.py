"""Where do the items lie, and where is the doubt?"""

import streamlit as st

from pll_core.ui import item_map
from pll_core.ui.navigation import page
from pll_core.ui.session import require_result

with page():
    st.title("Map")
    project, result = require_result()
    layout, method = item_map.layout(project)
    item_map.show(result, layout, method)
