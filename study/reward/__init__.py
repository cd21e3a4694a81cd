"""One number for a delivery, which is safe to train on.

Breaking something must never pay. So the first three parts do not see the agent's tests or harness,
a forgery counts unless a run withdraws it, and source that cannot be read counts as one. After an
error the reference is graded again, and if it passes, the error is the delivery's. The interpreter
and settings are the task's, and the agent's `.git` is never read.
"""
