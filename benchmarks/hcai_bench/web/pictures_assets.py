"""The PNG files that pictures refer to, named by their content and kept in a bounded memory."""

import base64
import hashlib
from collections import OrderedDict
from weakref import WeakValueDictionary

SPARE_BYTES = 64 * 2**20


class Asset(str):
    """A file's name, which holds on to the file: whoever keeps an encoded picture thereby keeps its assets."""

    png: bytes


class Assets:
    """Has every file whose name is still in use somewhere, and besides the latest `spare_bytes` of files."""

    def __init__(self, spare_bytes: int = SPARE_BYTES) -> None:
        self._in_use: WeakValueDictionary[str, Asset] = WeakValueDictionary()
        self._latest: OrderedDict[str, Asset] = OrderedDict()
        self._room = spare_bytes

    def add(self, png: bytes) -> Asset:
        name = base64.urlsafe_b64encode(hashlib.sha256(png).digest()[:9]).decode()
        if (asset := self._in_use.get(name)) is None:
            asset = self._in_use[name] = Asset(name)
            asset.png = png
        if name not in self._latest:
            self._latest[name] = asset
            self._room -= len(png)
        self._latest.move_to_end(name)
        while self._room < 0:
            self._room += len(self._latest.popitem(last=False)[1].png)
        return asset

    def get(self, name: str) -> bytes | None:
        asset = self._in_use.get(name)
        return None if asset is None else asset.png
