import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image as Pillow

from hcai_bench.kitchen.screens import KitchenControls
from hcai_bench.live.views import Drawing, Image
from hcai_bench.web.pictures import Pictures
from hcai_envs import InputError, make_batch
from hcai_envs import drawing as kit
from support.painters import Dot, drawn_by

SHARED, SCRATCH, BALL = Pictures(), kit.Surface((20, 20)), kit.Canvas(20)
BALL.oval(kit.WHITE, (50, 50), 40)
FADING = BALL.sprite()


def pixels(pictures, data):
    """Of a picture that is one sprite."""
    ((kind, *_, name),) = data["marks"]
    assert kind == "s"
    return np.array(Pillow.open(io.BytesIO(pictures.asset(name))))


def noise(seed):
    return np.random.default_rng(seed).integers(256, size=(30, 40, 3), dtype=np.uint8)


def kitchen_pictures(steps):
    batch = make_batch("kitchen", 1, seed=0)
    batch.reset()
    controls = KitchenControls(batch, 0)
    for actions in np.random.default_rng(0).integers(6, size=(steps, 1, 2)):
        batch.advance(actions)
        controls.stepped()
        yield controls.view().picture


def plain_pygame(surface, scene, fraction):
    kit.write(surface, "Hello", (80, 20), 30, kit.WHITE)
    return {"dot": kit.pygame.draw.circle(surface, "red", (scene.x, 60), 9)}


def part_filled(surface, scene, fraction):
    surface.fill("red", (scene.x, 0, 5, 5))
    return {}


def reused_surface(surface, scene, fraction):
    SCRATCH.fill((scene.x, 0, 0))
    kit.stamp(surface, SCRATCH, (50, 50))
    return {}


def fading_sprite(surface, scene, fraction):
    FADING.set_alpha(scene.x)
    kit.stamp(surface, FADING, (50, 50))
    return {}


def several_lines(surface, scene, fraction):
    kit.write(surface, f"One\n{scene.x}", (80, 40), 30, kit.WHITE)
    return {}


@pytest.mark.parametrize("paint", [plain_pygame, part_filled, reused_surface, fading_sprite, several_lines])
def test_what_cannot_be_recorded_is_sent_as_its_exact_pixels(paint):
    pictures, scenes = Pictures(), [Dot(30), Dot(120)]
    for scene, data in zip(scenes, drawn_by(paint, pictures, *scenes), strict=True):
        surface = kit.Surface((160, 90), depth=32)
        surface.fill(kit.BACKDROP)
        places = paint(surface, scene, 1)
        assert (pixels(pictures, data) == kit.to_array(surface)).all()
        assert data.get("places", {}) == {name: tuple(place) for name, place in places.items()}


def test_a_painters_own_fault_is_not_hidden():
    with pytest.raises(ZeroDivisionError):
        drawn_by(lambda surface, scene, fraction: 1 / scene.x, Pictures(), Dot(0))


def test_only_what_is_drawn_is_sent():
    def paint(surface, scene, fraction):
        kit.write(surface, f"第{scene.x}", (80, 40), 30)
        return {}

    one, other = drawn_by(paint, Pictures(), Dot(7, "heads"), Dot(7, "tails"))
    assert one == other
    assert one["marks"][-1][3] == "第7"


def test_an_image_is_an_asset_named_by_its_content():
    pictures = Pictures()
    data = pictures.encode(Image.of(noise(0), "Noise"))
    assert (data["size"], data["description"]) == ((40, 30), "Noise")
    assert (pixels(pictures, data) == noise(0)).all()
    assert data["marks"] == Pictures().encode(Image.of(noise(0)))["marks"]
    assert data["marks"] != pictures.encode(Image.of(noise(1)))["marks"]
    assert pictures.asset("nothing") is None


@pytest.mark.parametrize("picture", [Image(png="AAAA"), Image(png="é"), Drawing(painter="nobody", scene=())])
def test_a_broken_picture_is_bad_input(picture):
    with pytest.raises(InputError):
        Pictures().encode(picture)


def test_memory_is_bounded_but_a_picture_in_use_keeps_its_assets():
    pictures = Pictures(spare_bytes=20_000)
    on_screen, encoded = Image.of(noise(0)), pictures.encode(Image.of(noise(1)))
    sent = [json.dumps(pictures.encode(on_screen)), json.dumps(encoded)]
    sent += [json.dumps(pictures.encode(Image.of(noise(seed)))) for seed in range(2, 40)]
    files = [pictures.asset(json.loads(text)["marks"][0][-1]) for text in sent]
    assert all(files[:2])
    assert files[-1]
    assert sum(map(len, filter(None, files[2:]))) <= 20_000
    del on_screen, encoded
    assert not any(pictures.asset(json.loads(text)["marks"][0][-1]) for text in sent[:2])


def test_kitchen_frames_are_short_lists_whatever_the_thread_or_the_form_of_the_scene():
    frames, pictures = list(kitchen_pictures(12)), Pictures()
    with ThreadPoolExecutor(3) as threads:
        encoded = list(threads.map(pictures.encode, frames))
    assert encoded == [pictures.encode(Drawing.model_validate_json(frame.model_dump_json())) for frame in frames]
    assert all(len(data["marks"]) > 20 and len(json.dumps(data, separators=(",", ":"))) < 1500 for data in encoded)


@settings(max_examples=20)
@given(columns=st.integers(3, 40), rows=st.integers(3, 40), orders=st.integers(1, 9))
def test_every_kitchen_is_staged_with_the_same_tiles(columns, rows, orders):
    scene = next(kitchen_pictures(1)).scene
    scene = scene._replace(tiles=((scene.tiles[0][0],) * columns,) * rows, orders=scene.orders[:1] * orders)
    marks = SHARED.encode(Drawing(painter="kitchen", scene=scene))["marks"]
    assert [mark[3] for mark in marks if mark[0] == "g"] == [256]
