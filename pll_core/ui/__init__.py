"""Widgets and charts: the only package that imports Streamlit or Plotly."""
