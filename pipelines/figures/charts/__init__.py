"""These modules turn results into Plotly charts."""
