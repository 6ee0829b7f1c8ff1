"""Banks of emails, from a user's table, a folder of `.eml` files, or the fetched data set."""

from hcai_bench.phishing.banks.reading import read_emails

__all__ = ["read_emails"]
