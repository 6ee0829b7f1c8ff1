"""Settings that name a partner. Files store no more of a path than its last part, because the rest is private."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, PlainSerializer, SerializationInfo


def _public_name(partner: str | Path, info: SerializationInfo) -> str:
    text = str(partner.resolve()) if isinstance(partner, Path) else partner
    if info.context:
        info.context["partners"].append(text)
    return Path(text).name


PartnerName = Annotated[str, PlainSerializer(_public_name, str, when_used="json")]
PartnerFolder = Annotated[Path, PlainSerializer(_public_name, str, when_used="json")]


def partners_named(settings: BaseModel) -> list[str]:
    """Every `PartnerName` and `PartnerFolder` in some settings, at any depth, with its whole path."""
    partners: list[str] = []
    settings.model_dump(mode="json", context={"partners": partners})
    return partners
