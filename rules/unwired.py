"""The name of the rule that `audit/unwired/` implements, as a suppression gives it."""

RULE = "unwired"
