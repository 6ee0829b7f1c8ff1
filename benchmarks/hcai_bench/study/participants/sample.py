"""Who and what is scored: the one rule that scores, exports, fits and training all follow."""

from collections import Counter, defaultdict
from collections.abc import Collection

from hcai_bench.study.participants.notes import END, noted_exclusion, opening_of, reason_to_exclude
from hcai_bench.study.protocol import Exclusions, Protocol
from hcai_envs import InputError
from hcai_envs.records import Episode, Label, Record


def scored_episodes(records: Collection[Record], protocol: Protocol | None = None) -> list[Episode]:
    """The finished episodes that count, once exclusions are applied.

    Args:
        records: Whole records, from `hcai_envs.records.read_whole_record`.
        protocol: A study's session table, to take the place of the records' own copies.
    """
    return [episode for episode in admitted_episodes(records, protocol) if episode.score is not None]


def admitted_episodes(
    records: Collection[Record], protocol: Protocol | None = None, corrected: bool = False
) -> list[Episode]:
    """Finished or not, of everyone who is not excluded. Corrected play is nobody's own, so it must be asked for."""
    reasons = reasons_to_exclude(records, protocol)
    kept = (record for record, reason in zip(records, reasons, strict=True) if not reason)
    return [episode for record in kept for episode in first_attempts(record) if corrected or not episode.is_corrected]


def describe_corrected(records: Collection[Record]) -> list[str]:
    """A sentence, if any corrected play is left out."""
    count = sum(episode.is_corrected for record in records for episode in record.episodes)
    reason = "a person and a partner shared a seat in them. Only `hcai train --method dagger` uses them."
    return [f"{count} corrected episode(s) are left out, because {reason}"] if count else []


def reasons_to_exclude(records: Collection[Record], protocol: Protocol | None = None) -> list[str | None]:
    """For each record. Exclusions may be added while a study runs, so those in any copy of it apply to everyone."""
    openings = [opening_of(record.notes) for record in records]
    copies: dict[str, list[Protocol]] = defaultdict(list)
    for opening in openings:
        if opening and opening.study.session:
            copies[opening.fingerprint].append(opening.study.session)
    strictest = {fingerprint: _strictest(found) for fingerprint, found in copies.items()}
    return [
        reason_to_exclude(record, protocol or strictest.get(opening.fingerprint))
        or (None if protocol else noted_exclusion(record))
        if opening
        else None
        for record, opening in zip(records, openings, strict=True)
    ]


def first_attempts(record: Record) -> list[Episode]:
    """Without practice, and without a second go at a game that was broken off, as in records of release 0.1.0."""
    seen, episodes = set(), []
    for episode in record.episodes:
        start = episode.start
        game = start.label, start.seed, start.row, start.episode
        if not (episode.practice or (start.label and game in seen)):
            episodes.append(episode)
        if len(episode.actions):
            seen.add(game)
    return episodes


def require_each_person_once(records: Collection[Record]) -> None:
    openings = filter(None, (opening_of(record.notes) for record in records))
    people = Counter((opening.fingerprint, name.lower()) for opening in openings for name in opening.participants)
    for (_, name), count in people.items():
        if count > 1:
            raise InputError(f"{count} records have the id {name}, and would be scored as one person. Keep one.")


def require_every_episode(record: Record) -> None:
    """Refuse a session from which whole episodes were cut, or in which they were copied."""
    if not (opening := opening_of(record.notes)):
        return
    planned = {entry.name: entry.episodes or opening.study.episodes for entry in opening.study.tasks}
    stages: dict[Label, list[Episode]] = defaultdict(list)
    for episode in record.episodes:
        if episode.start.label:
            stages[episode.start.label].append(episode)
    for label, episodes in stages.items():
        begun = {episode.start.episode for episode in episodes}
        finished = [episode.start.episode for episode in episodes if episode.score is not None]
        due = planned.get(label.setting, 0) if END in record.notes and not label.practice else 0
        if len(begun) < max(max(begun) + 1, due) or len(set(finished)) < len(finished):
            raise InputError(f"Block {label.block} lacks an episode, or has one twice. The record is damaged.")


def _strictest(copies: list[Protocol]) -> Protocol:
    rules = [copy.exclude for copy in copies]
    exclude = Exclusions(
        ids=tuple({name for rule in rules for name in rule.ids}),
        fewest_responses=max(rule.fewest_responses for rule in rules),
        dropouts=any(rule.dropouts for rule in rules),
    )
    return copies[0].model_copy(update={"exclude": exclude})
