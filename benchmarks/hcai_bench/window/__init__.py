"""The desktop front end. It shows screens with pygame."""
