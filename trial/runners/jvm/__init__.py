"""Maven and Gradle.

The project's wrapper is used, unless it would have to download its distribution and the tool is
installed.

Maven builds only the modules that a trial's tests need. A module that the trial's edits cannot
affect keeps its classes from an earlier trial, and any other is built from clean. To leave a test
out, its method is marked `@Disabled` or `@Ignore` in the copy, with all its rows. Surefire names
only the class of a test that hangs, so that whole class is left out. Under a mutant, each class
also has a time limit of its own.

Gradle runs with an init script, no daemon, and a build cache of the copy's own.
"""
