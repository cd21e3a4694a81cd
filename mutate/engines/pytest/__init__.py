"""The warm pytest engine. docs/warm-engine.md explains why each shortcut is exact."""
