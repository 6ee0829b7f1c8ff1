"""Rebuild the check of the phishing task's `proxy`, and print how the tutors do on the emails that real people judged.

python scripts/check_phishing_learners.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from hcai_agents.phishing.crowd import observed_rates
from hcai_agents.phishing.learners import PROXY_CHECK, ProxyCheck
from hcai_bench import match
from hcai_envs.phishing import Email, EmailBank, starter_bank

CONDITIONS = ("random_points", "ibl_points", "random_written", "ibl_written")  # all on human-written, styled emails
LEARNERS, TUTORS = ("proxy", "word_counts", "error_driven", "no_prior"), ("random", "ibl", "hardest", "heuristic")
PARTICIPANTS, WHOLE_POOL = 4000, 200


def styled_bank(folder: Path, judgements: pd.DataFrame) -> EmailBank:
    """With everybody's crowd rates."""
    table = pd.read_csv(folder / "emails.csv.gz", keep_default_na=False).set_index("email")
    labels, said = table.phishing.to_numpy(bool), judgements.said_phishing.to_numpy(bool)
    table["crowd"] = observed_rates(
        labels, pd.factorize(table.base)[0], table.index.get_indexer(judgements.email), said
    )
    table = table.query("author == 'human' and style == 'styled'")
    emails = tuple(
        Email(id=str(name), family=str(row.family), **row[["phishing", "sender", "subject", "body"]])
        for name, row in table.iterrows()
    )
    embeddings = pd.read_csv(folder / "embeddings.csv.gz").set_index("email").loc[table.index]
    return EmailBank("phishing", emails, embeddings.to_numpy(), crowd=table.crowd.to_numpy())


def means(lines: pd.DataFrame) -> tuple[float, float]:
    return round(lines.pre.mean(), 3), round(lines.post.mean(), 3)


def misleading_share(bank: EmailBank) -> float:
    """Of the emails, those whose nearest neighbour has the other label."""
    cosines = bank.embeddings @ bank.embeddings.T
    np.fill_diagonal(cosines, -1)
    return float((bank.labels[cosines.argmax(axis=1)] != bank.labels).mean())


def main(folder: Path) -> None:
    judgements = pd.read_csv(folder / "judgements.csv.gz")
    bank, own = styled_bank(folder, judgements), judgements[judgements.condition.isin(CONDITIONS)]
    right = own.said_phishing == own.email.map(pd.read_csv(folder / "emails.csv.gz").set_index("email").phishing)
    people = own.assign(right=right).pivot_table("right", "person", "phase")
    alone = {name: match("phishing", [name], PARTICIPANTS, seats=1, emails=bank) for name in LEARNERS}
    starter = match("phishing", ["proxy"], PARTICIPANTS, seats=1)
    check = ProxyCheck(people=len(people), real=means(people), simulated=means(alone["proxy"]), starter=means(starter))
    PROXY_CHECK.write_text(check.model_dump_json() + "\n")
    print(check, f"sd of the post-test: {people.post.std():.3f} and {alone['proxy'].post.std():.3f}\n", sep="\n")
    for one in (bank, starter_bank()):
        print(f"In {one.name}, the nearest email has the other label for {misleading_share(one):.0%}.")
    print("| Learner | Pre | Post, random |", " | ".join(TUTORS), "|")
    for name, lines in alone.items():
        cells = [f"{mean:.3f}" for mean in means(lines)]
        for tutor in TUTORS:
            more = match("phishing", [name, tutor], PARTICIPANTS, emails=bank, pool=WHOLE_POOL).post - lines.post
            low, high = stats.ttest_1samp(more, 0).confidence_interval()
            cells.append(f"{more.mean():+.3f} [{low:+.3f}, {high:+.3f}]")
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
