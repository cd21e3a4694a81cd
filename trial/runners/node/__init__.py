"""The test runners for Node.js, and what they share: commands, packages and reports."""
