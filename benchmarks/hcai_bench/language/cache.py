"""A file of a model's replies, so that a job resumes, and repeats with no server."""

import hashlib
import json
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from hcai_bench.language.client import Chat, Completion, LanguageModel, Pending
from hcai_envs.errors import InputError
from hcai_envs.progress import Progress, silently

FAILURES_IN_A_ROW = 3  # then the server is given up on
_HEADER = b'{"format": "hcai-replies", "version": 1}\n'


class ReplyCache:
    """Each line has a digest of what was asked of which model, and the reply. It holds no address and no key."""

    def __init__(self, path: Path, name: str, max_tokens: int) -> None:
        self.path, self.name, self.max_tokens = path, name, max_tokens
        self.asked = 0  # replies that came from the server
        self._replies = _read(path) if path.exists() else {}

    def replies(
        self,
        chats: Sequence[Chat],
        model: LanguageModel | None,
        workers: int = 1,
        progress: Progress = silently,
        activity: str = "Asking",
    ) -> list[Completion]:
        """A reply to each chat. Those that the file lacks are asked for, and each is stored as it comes."""
        digests = [self._digest(chat) for chat in chats]
        missing = {digest: chat for digest, chat in zip(digests, chats, strict=True) if digest not in self._replies}
        if missing and model is None:
            raise InputError(
                f"{self.path} lacks {len(missing):,} of {len(chats):,} replies by {self.name}. "
                "Give --llm-url to ask for them, or the --llm-model and --llm-max-tokens that were used before."
            )
        if missing and model:
            self._append(b"")  # so that no reply is paid for and then lost
            self._ask(missing, model, workers, progress, activity)
        return [self._replies[digest] for digest in digests]

    def _ask(
        self, chats: dict[str, Chat], model: LanguageModel, workers: int, progress: Progress, activity: str
    ) -> None:
        waiting, sent = deque(chats), deque[tuple[str, Pending]]()
        failed, in_a_row = [], 0
        for done in range(len(chats)):
            while waiting and len(sent) < workers and in_a_row < FAILURES_IN_A_ROW:
                sent.append((waiting[0], model.begin(chats[waiting.popleft()])))
            if not sent:
                break
            progress(activity, done, len(chats))
            digest, pending = sent.popleft()
            if (reply := pending.result()).failure:
                failed.append(reply)
                in_a_row += 1
            else:
                self._store(digest, reply)
                in_a_row = 0
        if failed:
            raise InputError(
                f"{len(failed) + len(waiting):,} of {len(chats):,} replies are still missing ({failed[-1].failure}). "
                f"{failed[-1].fix} The same command goes on from here."
            )

    def _digest(self, chat: Chat) -> str:
        return hashlib.sha256(json.dumps([self.name, self.max_tokens, chat]).encode()).hexdigest()

    def _store(self, digest: str, reply: Completion) -> None:
        self._append(json.dumps({"asked": digest, "text": reply.text, "cut_off": reply.cut_off}).encode() + b"\n")
        self._replies[digest] = reply
        self.asked += 1

    def _append(self, line: bytes) -> None:
        with self.path.open("a+b") as file:
            if not line:  # drop a line that a crash tore
                file.seek(0)
                file.seek(file.truncate(file.read().rfind(b"\n") + 1))
            file.write(line if file.tell() else _HEADER + line)


def _read(path: Path) -> dict[str, Completion]:
    content = path.read_bytes().replace(b"\r\n", b"\n")
    if not (content.startswith(_HEADER) or _HEADER.startswith(content)):
        raise InputError(f"{path} is not a cache of replies that this release can read. Choose another --cache.")
    replies = {}
    for number, line in enumerate(content.split(b"\n")[1:-1], 2):
        try:
            entry = json.loads(line)
            replies[entry["asked"]] = Completion(entry["text"].strip(), bool(entry["cut_off"]))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"Line {number} of {path} is damaged. Delete it, and that reply is asked again.") from None
    return replies
