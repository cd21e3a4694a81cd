"""The fast engines. Each module has `engine_for(lab, files, exhaustive) -> Engine | None`."""
