"""Users' files, as checked series in our units."""
