"""Training partners. Each method is a file in `methods`; the other modules are the parts that methods share.

`method`, `recipe`, `job` and the methods' own files import no torch, so that `hcai list` can show their settings.
"""
