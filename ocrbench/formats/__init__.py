"""Files as people save them, turned into text, rows and labels."""
