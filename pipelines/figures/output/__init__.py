"""These modules turn maps and charts into SVG, PDF and PNG files."""
