"""Everything in the API reference has a docstring that describes each of its parameters."""

import re
from functools import cache

import griffe
import pytest
import yaml

from support.paths import ROOT

TEXT = "\n".join(page.read_text() for page in sorted((ROOT / "docs/reference/api").glob("*.md")))
ENTRIES = {
    name: yaml.safe_load(rest) or {} for name, rest in re.findall(r"^::: (\S+)\n((?: +.*\n)*)", TEXT, re.MULTILINE)
}


@cache
def package(name):
    return griffe.load(name, search_paths=[ROOT, ROOT / "agents", ROOT / "benchmarks"], docstring_parser="google")


def described(thing):
    sections = thing.docstring.parsed if thing.docstring else ()
    return {
        item.name.lstrip("*")
        for one in sections
        if one.kind.value in ("parameters", "attributes")
        for item in one.value
    }


@pytest.mark.parametrize("path", ENTRIES)
def test_every_parameter_is_described(path):
    root, _, rest = path.partition(".")
    thing = package(root)[rest]
    chosen = ENTRIES[path].get("options", {}).get("members")
    public = [name for name in thing.members if not name.startswith("_")] if chosen is None else chosen or []
    methods = [thing[name] for name in public if thing[name].is_function] if thing.is_class else []
    missing = [f"{one.name}: a docstring" for one in (thing, *methods) if not one.docstring]
    for one in (thing, *methods):
        constructor = one.members.get("__init__") if one.is_class else None
        known = described(one) | (described(constructor) if constructor else set())
        parameters = one.parameters if one.is_function or constructor else ()  # a parent describes its own
        missing += [f"{one.name}: {p.name}" for p in parameters if p.name not in {*known, "self", "cls"}]
    assert missing == []


def test_the_packages_public_names_are_all_there():
    import hcai_bench
    import hcai_envs
    from hcai_agents import ibl

    listed = {name for path in ENTRIES for name in path.split(".")}
    assert {*hcai_envs.__all__, *hcai_bench.__all__, *ibl.__all__} - listed == set()
