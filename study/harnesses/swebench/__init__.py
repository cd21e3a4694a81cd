"""Tasks from SWE-bench's records, and the conventions of its harness."""
