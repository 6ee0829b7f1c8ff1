"""Dealing each game its emails: from a whole bank, or as a record holds them."""

from typing import NamedTuple

import numpy as np

from hcai_envs.compiled import helper, kernel
from hcai_envs.errors import InputError
from hcai_envs.phishing.emails import EmailBank
from hcai_envs.phishing.options import PhishingOptions
from hcai_envs.phishing.rules import NO_EMAIL, Course, Mail
from hcai_envs.phishing.stock import DAMAGED, RecordedDeal
from hcai_envs.seeding import Seeds, next_below, scramble

_TRIES = 50  # at a split of the families that leaves enough emails on both sides
_SALT = np.uint64(0xA24BAED4963EE407)


class Shelves(NamedTuple):
    """The bank, what a game needs of it, and scratch space."""

    labels: np.ndarray  # (emails,)
    families: np.ndarray  # (emails,)
    counts: np.ndarray  # (families, 2) emails of each label
    for_tests: int  # emails of each label
    for_training: int
    spare: int  # emails of either label that the classifier needs
    stream: np.ndarray  # (1,)
    queue: np.ndarray  # (families,)
    withheld: np.ndarray  # (families,) bool
    piles: np.ndarray  # (4, emails): the genuine and the phishing emails for training, and then those for tests
    sizes: np.ndarray  # (4,) of the piles
    taken: np.ndarray  # (4,) from the front of each
    sequence: np.ndarray  # (trials,) of labels


class Dealer:
    def __init__(self, bank: EmailBank, options: PhishingOptions) -> None:
        labels, families, size = bank.labels.astype(np.int64), bank.families.astype(np.int64), len(bank.emails)
        counts = np.zeros((families.max() + 1, 2), np.int64)
        np.add.at(counts, (families, labels), 1)
        self._course = Course.of(options)
        self._shelves = shelves = Shelves(
            labels,
            families,
            counts,
            for_tests=(options.pre_emails + 1) // 2 + (options.post_emails + 1) // 2,
            for_training=(options.training_emails + 1) // 2,
            spare=options.ai_emails if options.has_classifier else 0,
            stream=np.zeros(1, np.uint64),
            queue=np.zeros(len(counts), np.int64),
            withheld=np.zeros(len(counts), bool),
            piles=np.zeros((4, size), np.int64),
            sizes=np.zeros(4, np.int64),
            taken=np.zeros(4, np.int64),
            sequence=np.zeros(options.horizon, np.int64),
        )
        if not _can_split(shelves):
            genuine, phishing = counts.sum(axis=0)
            further = f", and {shelves.spare} more emails for the classifier" if shelves.spare else ""
            raise InputError(
                f"{bank.name} has {genuine} genuine and {phishing} phishing emails in {len(counts)} families. This "
                f"game needs {shelves.for_training} of each for training, {shelves.for_tests} of each from other "
                f"families for the tests{further}. Lower horizon{' or ai_emails' if further else ''}, or add emails."
            )

    def deal(self, mail: Mail, seeds: Seeds, streams: np.ndarray, rows: np.ndarray) -> None:
        _deal(mail, self._shelves, self._course, seeds.seed, seeds.row, streams, rows)


class Replayer:
    """Deals what a record holds. All that compiled code will use as an index is checked here."""

    def __init__(self, bank: EmailBank, options: PhishingOptions) -> None:
        places, deals = {email.id: place for place, email in enumerate(bank.emails)}, options.emails.deals
        self._games = tuple(deal.game for deal in deals)
        self._order = np.zeros((len(deals), options.horizon), np.int32)
        self._pool = np.full((len(deals), 2, options.slots), NO_EMAIL, np.int32)
        self._classifier = np.zeros(self._order.shape, np.int8)
        course = Course.of(options)
        for row, deal in enumerate(deals):
            _require_fit(deal, options)
            self._order[row], self._classifier[row] = [places[name] for name in deal.order], deal.classifier or 0
            training = bank.labels[self._order[row, course.pre : course.post]]
            for label, names in enumerate(deal.pool):
                self._pool[row, label, : len(names)] = pool = [places[name] for name in names]
                if (bank.labels[pool] != label).any() or len(names) < (training == label).sum():
                    raise InputError(DAMAGED)

    def deal(self, mail: Mail, seeds: Seeds, streams: np.ndarray, rows: np.ndarray) -> None:
        if seeds.games() != self._games:
            raise InputError("A record holds only the emails of its own episodes. To play others, set emails.")
        mail.order[:], mail.pool[:], mail.classifier[:] = self._order, self._pool, self._classifier


def _require_fit(deal: RecordedDeal, options: PhishingOptions) -> None:
    named, held = {*deal.order, *deal.pool[0], *deal.pool[1]}, {email.id for email in deal.emails}
    lengths = options.horizon, options.horizon if options.has_classifier else 0
    if named - held or (len(deal.order), len(deal.classifier)) != lengths or max(map(len, deal.pool)) > options.slots:
        raise InputError(DAMAGED)


@kernel
def _can_split(shelves: Shelves) -> bool:
    return _split(shelves, _SALT)


@kernel
def _deal(
    mail: Mail,
    shelves: Shelves,
    course: Course,
    seed: np.ndarray,
    number: np.ndarray,
    streams: np.ndarray,
    rows: np.ndarray,
) -> None:
    """A participant keeps one split in all their episodes, so that no test email's label is ever given."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        if not _split(shelves, scramble(scramble(seed[game] + _SALT) + np.uint64(number[game]))):
            _split(shelves, _SALT)  # which is known to succeed
        _shuffle_piles(shelves, streams, game)
        _draw_labels(shelves.sequence, 0, course.pre, streams, game)
        _draw_labels(shelves.sequence, course.pre, course.post, streams, game)
        _draw_labels(shelves.sequence, course.post, len(shelves.sequence), streams, game)
        for trial in range(len(shelves.sequence)):
            pile = shelves.sequence[trial] + (0 if course.pre <= trial < course.post else 2)
            mail.order[game, trial] = shelves.piles[pile, shelves.taken[pile]]
            shelves.taken[pile] += 1
        for label in range(2):
            offered = shelves.sizes[label] if course.has_tutor else shelves.taken[label]
            for slot in range(mail.pool.shape[2]):
                mail.pool[game, label, slot] = shelves.piles[label, slot] if slot < offered else NO_EMAIL
        _sample(shelves, mail.examples, shelves.taken[0], shelves.taken[1], game, streams)
        # A tutor may pick an email that the learner knows. Random training must be as likely to, or it has an edge.
        _sample(shelves, mail.known, 0, 0, game, streams)


@helper
def _split(shelves: Shelves, key: np.ndarray | np.uint64) -> bool:
    """Withhold a quarter of the families for the tests, or as near to that as the game's needs allow."""
    shelves.stream[0] = key
    counts, queue, families = shelves.counts, shelves.queue, len(shelves.queue)
    for _ in range(_TRIES):
        genuine = phishing = held_genuine = held_phishing = held = 0
        for family in range(families):
            queue[family], shelves.withheld[family] = family, False
            genuine, phishing = genuine + counts[family, 0], phishing + counts[family, 1]
        for place in range(families):
            other = place + next_below(shelves.stream, 0, families - place)
            family, queue[other] = queue[other], queue[place]
            ham, bait = counts[family, 0], counts[family, 1]
            helps = (ham > 0 and held_genuine < shelves.for_tests) or (bait > 0 and held_phishing < shelves.for_tests)
            if (helps or 4 * held < families) and _is_enough(shelves, genuine - ham, phishing - bait):
                shelves.withheld[family], held = True, held + 1
                genuine, phishing = genuine - ham, phishing - bait
                held_genuine, held_phishing = held_genuine + ham, held_phishing + bait
        if min(held_genuine, held_phishing) >= shelves.for_tests:
            return True
    return False


@helper
def _is_enough(shelves: Shelves, genuine: int, phishing: int) -> bool:
    needed = shelves.for_training
    return min(genuine, phishing) >= needed and genuine + phishing >= 2 * needed + shelves.spare


@helper
def _shuffle_piles(shelves: Shelves, streams: np.ndarray, game: int) -> None:
    piles, sizes = shelves.piles, shelves.sizes
    for pile in range(4):
        sizes[pile] = shelves.taken[pile] = 0
    for email in range(len(shelves.labels)):
        pile = shelves.labels[email] + (2 if shelves.withheld[shelves.families[email]] else 0)
        other = next_below(streams, game, sizes[pile] + 1)
        piles[pile, sizes[pile]] = piles[pile, other]
        piles[pile, other] = email
        sizes[pile] += 1


@helper
def _draw_labels(sequence: np.ndarray, first: int, end: int, streams: np.ndarray, game: int) -> None:
    """Half are phishing, in a random order. A coin settles an odd one."""
    phishing = (end - first + next_below(streams, game, 2)) // 2
    for trial in range(first, end):
        sequence[trial] = next_below(streams, game, end - trial) < phishing
        phishing -= sequence[trial]


@helper
def _sample(shelves: Shelves, out: np.ndarray, genuine: int, phishing: int, game: int, streams: np.ndarray) -> None:
    """Training emails with labels in turn while both last, passing over so many at the front of each pile."""
    piles, sizes = shelves.piles, shelves.sizes
    for place in range(out.shape[1]):
        label = 1 if phishing < sizes[1] and (place % 2 == 1 or genuine == sizes[0]) else 0
        front = phishing if label else genuine
        if front == sizes[label]:
            out[game, place] = NO_EMAIL
            continue
        other = front + next_below(streams, game, sizes[label] - front)
        email, piles[label, other] = piles[label, other], piles[label, front]
        out[game, place] = piles[label, front] = email
        genuine, phishing = genuine + 1 - label, phishing + label
