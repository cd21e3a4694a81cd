"""Source that gives the tests their expected answers without working them out."""
