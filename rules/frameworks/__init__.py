"""What the audit knows about the calls and decorators of each language and framework."""
