"""Our equation for sewers: dry-weather flow, and three responses to rain that grow with wetness."""
