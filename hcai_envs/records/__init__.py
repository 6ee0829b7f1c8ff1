"""The one record format. A record stores actions, and states come from replaying them.

A record is a JSON Lines file, gzipped if its name ends in `.gz`. The first line names the format. Each episode is a
`start` line, any number of `actions` lines and, if it was played to the end, a `score` line. Notes may stand between
episodes. So a record can be appended to as play goes on.
"""

from hcai_envs.records.checking import require_true_scores
from hcai_envs.records.episode import Episode, Holder, Label, Start, replay_together
from hcai_envs.records.reading import Record, read_record, read_whole_record
from hcai_envs.records.writing import RecordWriter, write_record

__all__ = [
    "Episode",
    "Holder",
    "Label",
    "Record",
    "RecordWriter",
    "Start",
    "read_record",
    "read_whole_record",
    "replay_together",
    "require_true_scores",
    "write_record",
]
