"""Mutation testing: catalogues, engines and scores."""
