"""What deadload knows of each programming language."""
