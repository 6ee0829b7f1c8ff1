"""A package, so that the browser closes after these tests: while it is open, no other test can run asyncio."""
