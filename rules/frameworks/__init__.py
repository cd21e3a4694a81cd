"""What each language and framework does by itself, one file each."""
