"""Embed the starter emails of the phishing task again. It needs the extra `text`."""

import numpy as np
from sentence_transformers import SentenceTransformer

from hcai_envs.phishing.emails import MINILM, STARTER_EMBEDDINGS, starter_emails

if __name__ == "__main__":
    texts = [email.embedded_text for email in starter_emails()]
    np.save(STARTER_EMBEDDINGS, SentenceTransformer(MINILM).encode(texts, normalize_embeddings=True).astype(np.float16))
