"""Phase 1: lower source files to an intermediate representation.

In: a file of Python, JavaScript or TypeScript, or markup that embeds them.
Out: its `FileFacts`, which are its symbols, imports, exports and a flat list of steps.

`facts` defines the representation, `files` chooses the extractor, and `selection` chooses the files
to read. Each file is extracted by itself; imports are resolved in the next phase.
"""
