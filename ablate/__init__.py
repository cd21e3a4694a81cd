"""The checks that take code away and run the tests again."""
