"""modpods, as published."""
