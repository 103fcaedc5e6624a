"""Knowledge bases of concepts and their names, and the linking of a mention to one of them."""
