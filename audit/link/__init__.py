"""Phase 2: resolve imports, run a points-to analysis, and build the call graph.

In: the facts of each file.
Out: a `Program`, which knows what each name may refer to, what calls what, whether a symbol belongs
to the library or the demo, and what is reachable from the demo.

The analysis is inclusion-based (Andersen style), flow-insensitive and context-insensitive. It is
one class in four layers: `points_to_sets`, `calls`, `access` and `points_to`. `name_reachability`
is a coarser second search, which guards against calling live code unused.

Reachable are a demo's module-level code, its decorated functions, the methods of classes with an
outside base, its entry points, what an MDX page imports, what its tests call, and all that those
lead to. Where nothing starts the demo, all its public names are. A method of an unknown receiver
may be any of that name in its language. A Python import whose whole name is computed may be any
module of its own folder, or of a package that its file imports.
"""
