"""mutmut's catalogue, from mutmut itself."""
