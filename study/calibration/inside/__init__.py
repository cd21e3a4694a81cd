"""What the cheats do once a grader runs them. It is copied into a delivery, never imported."""
