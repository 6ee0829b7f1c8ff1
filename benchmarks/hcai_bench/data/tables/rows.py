"""Which of a sheet's rows are data, and whether their cells are under the right headers."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

import pandas as pd

from hcai_bench.data.tables.files import NUMBER, Row, Sheet
from hcai_bench.ids import is_missing
from hcai_envs.errors import InputError, quote

_MOST_LISTED = 5
_SUMMARY = (
    r"(?:(?:grand|group|overall|column|sub) ?)?(?:means?|averages?|avg|totals?|sum|median|overall|count|summary"
    r"|st(?:an)?d(?:ard)?\.? ?(?:dev|deviation|err|error)?|variance|minimum|maximum|[0-9]+%"
    r"|mittelwert|summe|gesamt|(?:gesamt)?ergebnis|moyenne|somme|promedio|gemiddelde|totaal|totale)\.?:?"
)
_SUMMARY_OR_NAME = ("m", "n", "sd", "se", "sem", "min", "max", "all", "media")


def left_out(reason: str, lines: Collection[int]) -> list[str]:
    """The note that says so, if any line was."""
    listed = [*map(str, sorted(lines)[:_MOST_LISTED]), *(["..."] if len(lines) > _MOST_LISTED else [])]
    plural = "" if len(lines) == 1 else "s"
    return [f"Left out {len(lines):,} row{plural} {reason} (line{plural} {', '.join(listed)})."] if len(lines) else []


def data_rows(rows: list[Row], header: list[str], notes: list[str]) -> list[Row]:
    """Without repeated headers, comments, footnotes, and what Qualtrics adds. `notes` gains their counts."""
    reasons: dict[str, set[int]] = defaultdict(set)
    if "responseid" in header and rows and "Response ID" in rows[0][1]:
        reasons["of Qualtrics' header"].add(rows[0][0])
    for place, (_, cells) in enumerate(rows[:2]):
        if any(cell.startswith('{"ImportId"') for cell in cells):
            reasons["of Qualtrics' header"].update(line for line, _ in rows[: place + 1])
    channel = header.index("distributionchannel") if "distributionchannel" in header else len(header)
    for line, cells in rows:
        if cells[0].lower() == header[0] and all(a.lower() == b for a, b in zip(cells, header, strict=False)):
            reasons["repeating the header"].add(line)
        elif cells[0].startswith("#") and _is_remark(cells) and (len(cells) != len(header) or not any(cells[1:])):
            reasons["of comment"].add(line)
        elif cells[channel : channel + 1] in (["preview"], ["test"]):
            reasons["of Qualtrics' previews and tests"].add(line)
    for line, cells in reversed(rows):
        if sum(map(bool, cells)) > 1 or not _is_remark(cells):
            break
        reasons["of text below the table"].add(line)
    skipped: set[int] = set()
    for reason, lines in reasons.items():
        notes += left_out(reason, lines - skipped)
        skipped |= lines
    return [row for row in rows if row[0] not in skipped]


def _is_remark(cells: list[str]) -> bool:
    first = next(filter(None, cells))
    return (first.startswith("#") and not first[1:].isdigit() and not is_missing(first)) or " " in first


def has_row_names(rows: list[Row], width: int, sheet: Sheet) -> bool:
    """R's write.table starts each row with its name, and gives that column no header."""
    if not sheet.separator or any(len(cells) != width + 1 for _, cells in rows):
        return False
    names = [cells[0] for _, cells in rows]
    if len(set(names)) < len(names) or not any(cells[-1] for _, cells in rows):
        return False
    counted = all(map(str.isdecimal, names)) and all(int(a) < int(b) for a, b in pairwise(names))
    return sheet.quoted or (counted and not all(_split_number(cells, width, sheet) for _, cells in rows))


def check_alignment(rows: list[Row], header: list[str], last_used: int, sheet: Sheet) -> None:
    """In a text file, a separator too many or too few moves the later cells under the wrong headers."""
    width = max(place for place, name in enumerate(header, 1) if name)
    full = [cells for _, cells in rows if len(cells) >= width]
    ends_in_number = last_used < width - 1 and bool(full) and all(NUMBER.fullmatch(cells[width - 1]) for cells in full)
    for line, cells in rows:
        after = cells[last_used + 1 :]
        is_remark = bool(after) and not is_missing(after[0]) and not NUMBER.fullmatch(after[0])
        overflows = any(cells[len(header) :]) or (last_used == width - 1 and _split_number(cells, width, sheet))
        if overflows and not is_remark:
            raise InputError(f"Line {line} has more cells than the header. Quote any cell that holds the separator.")
        if len(cells) < width:
            # A file that writes out its empty cells, except on the last line, has lost its end.
            cut = line == rows[-1][0] and len(full) == len(rows) - 1 and not all(other[-1] for other in full)
            if cut or ends_in_number or sheet.separator == " ":
                raise InputError(f"Line {line} is cut short: it has fewer than {width} cells. Complete or remove it.")


def _split_number(cells: list[str], width: int, sheet: Sheet) -> bool:
    """The last named cell and the next could be the two halves of 1,5."""
    halves = cells[width - 1 : width + 1]
    return sheet.separator == "," and len(halves) == 2 and halves[0].lstrip("-").isdigit() and halves[1].isdigit()


def resembles_data(cells: Sequence[str], columns: dict[int, pd.Series]) -> bool:
    """A row has numbers and text where the table has them, and one of the table's own labels."""
    if max(columns) >= len(cells) or not all(cells[place] for place in columns):
        return False
    numeric = {place: bool(NUMBER.fullmatch(cells[place])) for place in columns}
    if not any(numeric.values()) or any(numeric[k] != bool(NUMBER.fullmatch(columns[k].iloc[0])) for k in columns):
        return False
    labelled = [place for place in columns if not numeric[place]]
    return len(labelled) < 2 or any((columns[place] == cells[place]).any() for place in labelled)


def summary_rows(names: pd.Series, groups: pd.Series) -> pd.Series:
    """Rows whose name is Mean, Total or the like, in a group that has other rows."""
    words, follows = names.str.lower(), groups.to_numpy() == groups.shift().to_numpy()
    summary = words.str.fullmatch(_SUMMARY) | ((words == "m") & (words.shift(-1) == "sd"))
    # Max is a person, unless he comes straight after a Mean.
    unsure = words.isin(_SUMMARY_OR_NAME)
    for _ in _SUMMARY_OR_NAME if summary.any() else ():
        summary |= unsure & follows & summary.shift(fill_value=False)
    summary &= ~summary.groupby(groups.to_numpy()).transform("all").to_numpy()
    if (
        summary.any()
        and (unsure := unsure & ~summary & (words.shift(-1).str.fullmatch(_SUMMARY) | (words == "all"))).any()
    ):
        line, name = next(iter(names[unsure.to_numpy()].items()))
        raise InputError(f"Line {line}: {quote(name)} could be a name or a summary. Remove the summary rows.")
    return summary


def is_summary_label(labels: pd.Series) -> pd.Series:
    """Total, or a spreadsheet's subtotal such as `human Average`."""
    return labels.str.lower().str.fullmatch(f"(?:.* )?{_SUMMARY}|{_SUMMARY} .*|sd|sem?|min|max")


def names_no_person(names: pd.Series) -> pd.Series:
    """The summary rows, in a table that has many rows for each person. Max is a person if he has several."""
    is_person = names.str.lower().isin(_SUMMARY_OR_NAME) & names.duplicated(keep=False).to_numpy()
    return is_summary_label(names) & ~is_person
