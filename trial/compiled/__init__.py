"""What the runners of compiled languages share, and the reading of each tool's output."""
