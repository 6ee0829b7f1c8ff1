"""The browser as a front end: a server that takes remote participants through a study."""
