"""The stop hook, which asks a coding agent to go on working if a check finds a fault.

It must never loop, so it keeps its own record of what it said, beside the agent's
`stop_hook_active` or `loop_count`. The records live in the cache, never in the project. Cursor and
Copilot CLI also read `.claude/settings.json`, so two hooks may run at once, and only one may
object.

The project is the nearest folder with a manifest, at or above the one where the session started.
Each root of a Cursor workspace is judged, all within one budget.

A check that has not finished blocks nothing, with one exception: if the suite has not run even
once, a source change that adds or edits no test is sent back. Only a run could show that it is a
refactoring.
"""
