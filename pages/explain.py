"""Why this label?"""

import streamlit as st

from pll_core.ui import explanation, item
from pll_core.ui.navigation import page
from pll_core.ui.session import require_result

with page():
    st.title("Explain")
    _, result = require_result()
    row = item.pick(result)
    item.card(result, row)
    explanation.charts(result, row)
    explanation.similar_items(result, row)
