"""What Java, Rust and Go have in common."""
