"""Tables, read as spreadsheets save them and written so that a spreadsheet can open them."""
