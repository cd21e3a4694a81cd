"""The fast engine for Vitest and Jest: every mutant behind a switch, in a runner kept warm.

1. All mutants go into a copy of the source at once, each behind a switch.
2. Each test file runs with every switch off, to record which sites it reaches. A mutant that no
   file reaches is `no_coverage`. These surveys are also the baseline, unless the test script has
   other steps, or a file fails, writes into the project or cannot be forked.
3. For a mutant, the files that reach it run, likeliest killer first, up to the first failure. In or
   beside a `while` or `for (;;)` loop the runner's order is kept, since the mutant may hang.
4. A failure counts only if it happens again, and goes away with the switch off. Under Vitest,
   retries in the same process show that. If they do not, and under Jest, it takes new processes.

Every run gets a process in which no test has run, and takes one file's tests in their own order.
Files that the tests wrote, in the project or the temporary folder, are removed. So no state passes
from one run to the next. In a workspace, a member's session starts when a mutant first needs it.

The process is normally a fork of one that has loaded the test file. It is a fork of the runner's
unused worker if loading runs the mutant's site, writes a file, or leaves a file, socket, thread or
process open. It is a new worker, at ten times the cost or more, if the file ends a worker thread or
passes only there, or if Node.js cannot fork.

Vitest 4 fails a test that runs past its own time limit, even one that ends. So a watchdog in the
fork decides a mutant whose test is still computing by then, or is well past the memory cap.

The plain engine gets a single mutant if:

- it otherwise runs far longer than the unedited code, nears the memory cap, ends the process, or
  leaves an unhandled error or, under Jest, an open handle;
- a child process, a worker thread or the runner's configuration runs its site;
- a build or a type check refuses it, or it is in a Vue, Svelte or Astro file;
- it changes which tests there are, or which files they write;
- its failure does not repeat, or stays with the switch off;
- it is an argument swap in `super()`, or its tests import a module that they wrote.

The plain engine gets each mutant that no other file kills if Vitest's `typecheck` has test files,
or if a test file fails with every switch off. That happens when its transform checks types, when it
reads a function's text, or when it shares a port.

It gets every mutant if the test script has a step other than a type check before the tests, a build
refuses the switches, or the suite has a `globalSetup`. The same holds if Vitest has
`isolate: false`, a `vm` or custom pool, a custom runner or browser mode, or is older than 2.1.
"""
