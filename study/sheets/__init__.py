"""Tables, read as spreadsheets save them and written so that a spreadsheet can open them.

A table may be UTF-8 with or without a BOM, UTF-16 with one, or Windows-1252, and its delimiter a
comma, semicolon, tab or bar. Title rows, blank rows and a repeated header are skipped. Names match
in any case and spacing, and a heading may have a unit, as in `Cost (USD)`. Numbers may have decimal
commas, separators of thousands, `%` and one currency's sign. A value that could be read in two ways
is an error, with its line.
"""
