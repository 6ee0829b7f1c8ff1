"""The public data set `recognition`, from its authors' files to our table of choices."""

from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.data.sets import DataSet

_INSTRUCTED = [*range(10, 19), *range(28, 37)]  # the authors' ids
# Each person has a file of the cities that they know.
_KNOWLEDGE = {
    "01-20160622_2055": "e60a3bf61f21553e5014525f86a3a67009f5e34a41fdb583ca1b635f610ad222",
    "02-20160706_1142": "52d4c7bc324d01a9596512d895eecbeb19e7932571a354464c49cb50f9f3c167",
    "03-20160630_2051": "639d7d55e8626367cfb7142c40ca1bed236e99bc78cc5bd456677afe4faa3a95",
    "04-20160630_2025": "0d7895ce71855d647f3399a2970e1a79a9ec784fa11b1164476d1738d977bbf8",
    "05-20160622_1132": "31d4c9164b0014a2d21e33688990de88ee4fa2d3e6973126b34f28f5ef317d30",
    "07-20160622_1505": "02f132ed579b0121e91540c04bbe742c792bf0aa8023faacf367447ded73c218",
    "08-20160622_1921": "0c76a064bfafe1ceb5eec9704514bfad1a1bafae4bd55311258feae954c1f224",
    "09-20160627_1558": "22089ffad433350f4f65d75db210dd46bab83338c2a8f49509eb33fec4448411",
    "10-20160706_1202": "388236f49160de0b3570dfd5e80118da09282fc4d1bb9bb38d0bfb085601cec6",
    "11-20160623_1520": "05e29628571e222f05958a38e56882218939b729e29b071c905f944741f558a3",
    "12-20160701_1950": "d6e03abf57ec3faad4efe4c843fbf1631dc8ab74502cf652f5b1ec136f2bc235",
    "13-20160630_2057": "3478760392f2c9822fcaf7ce18a04b2db354409a9d5df74faf010beb5fefc4a6",
    "14-20160621_1629": "ee421ff213d3031c50d7d92c8fe6cf20098545e57eb7525851b2cf7fafbbbd04",
    "15-20160629_1930": "a8803a099b99ff44e4cec6e9239bd262474739be0323aaae7613e9a33f037513",
    "16-20160620_1128": "968e957d0098f124dc6217a639277bf6b1cb98ad2c80ab008a086e98ddbaa7ac",
    "17-20160622_1423": "6fbfa68cfc601f4cf37b8fde9a2c12d93f236f1cc71608ddd167add1c6574b7e",
    "18-20160626_1526": "79ca4e98476a6f62512e7950991ed8c25e033d1bf93830888b9e29cf46d6c7b9",
    "19-20160625_2038": "8e4e3c81bad9a1ded9f67f7ceb991b23336bb39d7172cc14e27981c617407fbd",
    "20-20160623_2058": "ccc1085ab2a5ed23163c99ab7999df6d477fe834be37828eba2bd183e901b08a",
    "21-20160701_1729": "cbc1242339e17868c33ff491222d154fdb703298b794a65594658c0de0e8dee6",
    "22-20160630_2041": "7fb37c2e65f37cd07970459948874733d7c821aaf31fd201c6bb9b7d2bdbae2b",
    "23-20160623_1253": "5fc6b43bc5849da04efe03bbf8d58f7b8925ac04769e73bb87a8ad8c5b5f4add",
    "24-20160621_1542": "1f6df51f69b3b1ad80d4a88065fa71d3dcaae748c6cc45c5d512f55fb93f5b03",
    "25-20160620_1427": "d948bbd8c742b9c47c64bf09eec20cc85d26a2dadb0213bf45c8ee012616cfe3",
    "26-20160621_1301": "56e6455e88ea393d5a7613c5cc7df22af56f9e8a617feac0dee66a611f259c40",
    "27-20160623_1314": "f3d67df161244027c663e1f2ee4f9a5ffd943b41bb2941e942cd8de5bb12056c",
    "28-20160623_1938": "f5c65fe73cdceb19ff89814052e664d4f64d42bd62b18191a54ac770c9ee6591",
    "29-20160623_1800": "e142ff501aca88b444bdbafa4e8b23ceba2c15519c8e52d17b44fafa7db46be7",
    "30-20160630_2006": "720a7049a78fbf0b37d4084f9ad2a0006a9374129c99a6a23df5bd76480d50a7",
    "31-20160630_1950": "e04537ccf988ea1d10757912e80af8cc3c5f9aa7e2bae8aee846590b7ff545bb",
    "32-20160621_1608": "f054a1ea0e6c4f16d1ce13d448c4774ad86053c093a80da66c46e5a24a9ed883",
    "33-20160629_1914": "aacf930c6fd4aee7a0a169a9e253ab14781d34dc77ce1bd0fe0b0e9b2134eab4",
    "34-20160620_1138": "7eaa4a0c4fc9d30af49ac9d0e4aa234147cee21a9d459824ee7064e81c056eef",
    "35-20160620_1452": "e23a949706efb94b8fee931d93fe0703d67637834acffef81b6bb7a17872db38",
    "36-20160622_1936": "b70f06de6957aeeac6a29db7688ae8f1eaffc737df029bf39f5e60db71d9eb5f",
    "6-20160623_1200": "26c404f0fa5b696a99143413455a1bc6a6cf163761d2e1f2856e3cdea84b3a13",
}


def _convert(folder: Path) -> dict[str, pd.DataFrame]:
    """The right answers are by the English-language populations, as in the authors' analysis."""
    trials = pd.read_csv(folder / "recognition-data.txt", sep=";").sort_values(["id", "trial"])
    rank = pd.read_csv(folder / "cities.txt", sep=";", comment="#").set_index("name").rank_en
    known = set()
    for file in folder.glob("subj*-know.txt"):
        person, answers = int(file.name.removeprefix("subj").partition("-")[0]), pd.read_csv(file, sep=";", skiprows=1)
        known |= {(person, city) for city in answers.loc[answers["Know"] == "y", "Name"]}
    a, b = trials.city_left, trials.city_right
    table = pd.DataFrame(
        {
            "person": pd.factorize(trials.id)[0] + 1,
            "condition": np.where(trials.id.isin(_INSTRUCTED), "instructed", "control"),
            "trial": trials.trial,
            "a": a,
            "b": b,
            "knows_a": [int(pair in known) for pair in zip(trials.id, a, strict=True)],
            "knows_b": [int(pair in known) for pair in zip(trials.id, b, strict=True)],
            "chose_b": (trials.response == b).astype(int),
            "b_correct": (b.map(rank) < a.map(rank)).astype(int),
        }
    )
    return {"choices": table}


RECOGNITION = DataSet(
    name="recognition",
    task="cues",
    summary="People say which of two world cities is larger, and which cities they recognise.",
    citation=(
        "Frommeyer, Iberl, Naumann, Scheider and Weitz (2016). A class replication at Tübingen of Hilbig, Erdfelder "
        "and Pohl (2010), One-reason decision making unveiled."
    ),
    licence="CC0 1.0.",
    url="https://raw.githubusercontent.com/Trybnetic/recognition/0864291126a408ffdcaaf3eb27e2b9d1033a3cf2",
    originals={
        "raw-data/recognition-data.txt": "f8a5da0f2e5efb88d08c1129f7eff01e1fae039346c7bd8c5ce57c946e9aff53",
        "raw-data/cities.txt": "0ccc388f6e4cea10c5d926f42ddebb9ebf1949af0e89bea7d0e9a131ee44cfa3",
    }
    | {f"raw-data/knowledge/subj{name}-know.txt": digest for name, digest in _KNOWLEDGE.items()},
    convert=_convert,
    tables=("choices",),
)
