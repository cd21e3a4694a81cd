"""The engine for Java: one compilation for many mutants, and a resident JVM.

The unedited suite must first pass this way too, on all workers at once.

1. Maven runs once, which is also the baseline if it is green. A resident `javac` must give Maven's
   bytes for the unedited file, and then compiles the mutants together, each as a copy of its
   method. One with the original's code is `equivalent`. Fields, constructors and methods that hold
   classes are compiled alone, and a constant with its users.
2. The tests that run the mutant's statement try it in a resident JVM, with the project's classes
   loaded anew. A failure must repeat in the whole test class, and go away without the mutant.
3. A mutant survives only if those test classes pass in a new JVM.

A test class has the time limit that Maven's runner gives it. `launch` shortens a JVM's start.
"""
