"""A report as one page that needs no network.

It reads without JavaScript, except for the load map. It lists the first 1,000 items of each level,
and its picture has 30 subsystems at most. Source is highlighted up to 600 kB in all, starting with
the files that have a finding or a change. Without `mutate --matrix`, the table of tests credits
only the first test to kill a mutant, so a low count says nothing against a test.
"""
