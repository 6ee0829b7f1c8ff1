"""static/picture.js on its own, in a page whose requests are answered here."""

import base64
import io
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image as Pillow
from PIL import ImageChops, ImageFilter

from hcai_bench.live.controls import find_controls
from hcai_bench.web.pictures import Pictures
from hcai_envs import drawing as kit
from hcai_envs import make_batch
from hcai_envs.kitchen.scene import Serving
from hcai_envs.painters import find_painter
from support.painters import Dot, drawn_by

PICTURES = Pictures()
START = """async () => {
    const { Picture } = await import("./static/picture.js");
    document.fonts.add(await new FontFace("Helvetica", "url(fonts/freesansbold.ttf)", { weight: "bold" }).load());
    globalThis.picture = new Picture();
    globalThis.picks = [];
    globalThis.clock = 0;
    performance.now = () => clock;
    picture.onPick = (name) => picks.push(name);
    document.body.append(picture.element);
}"""
READ = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return picture.element.toDataURL();
}"""


class Easel:
    """Its clock stands still until it is set. Requests for the assets in `withheld` wait in `waiting`."""

    def __init__(self, context):
        self.page, self.withheld, self.waiting = context.new_page(), set(), []
        self.page.route("**/*", self.answer)
        self.page.goto("http://localhost/")
        self.page.evaluate(START)

    def answer(self, route):
        folder, name = route.request.url.split("/")[-2:]
        if name in self.withheld:
            self.waiting.append(route)
        elif folder == "assets":
            route.fulfill(body=PICTURES.asset(name), content_type="image/png")
        elif folder == "fonts":  # so that no test depends on the system's
            route.fulfill(path=files("pygame") / name)
        elif folder == "static":
            route.fulfill(path=files("hcai_bench.web") / folder / name)
        else:
            route.fulfill(body="<!doctype html><body style='margin: 0; overflow: hidden'>", content_type="text/html")

    def show(self, data, **options):
        self.page.evaluate("([data, options]) => picture.show(data, options)", [data, options])

    def canvas(self, at=None):
        if at is not None:
            self.page.evaluate("at => { clock = at }", at)
        return Pillow.open(io.BytesIO(base64.b64decode(self.page.evaluate(READ).partition(",")[2]))).convert("RGB")

    def until(self, holds):
        """Sprites take a moment to arrive."""
        assert any(holds(self.canvas()) for _ in range(40))


@pytest.fixture
def easel(browser):
    contexts = []

    def easel(width=160, **settings):
        contexts.append(browser.new_context(viewport={"width": width, "height": 600}, **settings))
        return Easel(contexts[-1])

    yield easel
    for context in contexts:
        context.close()


def picture_of(task, turns, **options):
    batch, chance = make_batch(task, 1, seed=1, **options), np.random.default_rng(2)
    batch.reset()
    controls = find_controls(task)(batch, 0)
    for _ in range(turns):
        actions = chance.integers(batch.action_counts)
        batch.advance(np.array([[0 if task == "stopping" else actions[0], *actions[1:]]]))
    picture = controls.view().picture
    if task == "kitchen":
        pots = (picture.scene.pots[0]._replace(recipe=3, tick=8, cook_time=20),)
        scene = picture.scene._replace(pots=pots, servings=(Serving((3, 3), 20, turns - 2),))
        return picture.model_copy(update={"scene": scene})
    return picture


def painted_by_pygame(picture):
    painter, read_scene = find_painter(picture.painter)
    scene = read_scene(picture.scene)
    surface = kit.Surface(painter.stage(scene), depth=32)
    surface.fill(kit.BACKDROP)
    painter.paint(surface, scene, 1.0)
    return Pillow.fromarray(kit.to_array(surface))


def worst_patch(one, other):
    """The largest difference in colour, after a blur that forgives the shapes of letters."""
    one, other = (image.resize(one.size, Pillow.LANCZOS).filter(ImageFilter.GaussianBlur(5)) for image in (one, other))
    return np.max(ImageChops.difference(one, other))


def test_the_canvas_matches_pygames_picture_of_each_task(easel):
    easel = easel(390, device_scale_factor=1.5)
    games = [("kitchen", 60, {}), ("stopping", 7, {"reading_noise": 5}), ("cyber", 14, {}), ("advice", 0, {})]
    for task, turns, options in games:
        picture = picture_of(task, turns, **options)
        expected, data = painted_by_pygame(picture), PICTURES.encode(picture)
        easel.show(data)
        easel.until(lambda canvas, expected=expected: worst_patch(canvas, expected) < 30)
        assert easel.canvas().width == pytest.approx(585, abs=2)
        assert easel.page.get_by_role("img", name=picture.description).count() == 1
        easel.show(data | {"marks": data["marks"][:-1]})
        assert worst_patch(easel.canvas(), expected) > 30


def ball(surface, scene, fraction):
    sprite = kit.Canvas(20)
    sprite.box((255, 0, 0) if scene.secret else (255, 255, 0), (0, 0, 100, 100), edge=0)
    kit.stamp(kit.moving(surface, "ball", (scene.x, 45)), sprite.sprite(), (scene.x, 45))
    return {"ball": kit.Rect(scene.x - 10, 35, 20, 20)}


def ball_in(canvas):
    """Its place and its colour, if it is there."""
    (columns,) = np.nonzero(np.array(canvas)[45, :, 0] > 200)
    x = round(columns.mean() + 0.5) if len(columns) else None
    return x and (x, "yellow" if canvas.getpixel((x, 45))[1] > 200 else "red")


@pytest.mark.parametrize(("motion", "places"), [("no-preference", [20, 45, 70, 120]), ("reduce", [120] * 4)])
def test_a_moving_thing_slides_unless_the_person_prefers_less_motion(easel, motion, places):
    easel = easel(reduced_motion=motion)
    first, second = drawn_by(ball, PICTURES, Dot(20), Dot(120))
    easel.show(first, stepMs=100)
    easel.until(ball_in)
    seen = []
    for at in (0, 25, 50, 100):
        easel.show(second, stepMs=100)  # the same step again does not begin the slide again
        seen.append(ball_in(easel.canvas(at))[0])
    assert seen == places


@pytest.mark.parametrize(("step_ms", "meanwhile"), [(100, (120, "yellow")), (0, None)])
def test_the_last_sprite_stands_in_for_a_late_one_but_only_in_real_time(easel, step_ms, meanwhile):
    easel = easel()
    first, second = drawn_by(ball, PICTURES, Dot(20), Dot(120, "red"))
    easel.withheld.add(second["marks"][-1][-1][-1])
    easel.show(first, stepMs=step_ms)
    easel.until(ball_in)
    easel.show(second, stepMs=step_ms)
    easel.until(lambda _: easel.waiting)
    assert ball_in(easel.canvas(100)) == meanwhile
    easel.withheld.clear()
    easel.waiting.pop().abort()  # it is asked for again
    easel.page.wait_for_timeout(1000)
    easel.until(lambda canvas: ball_in(canvas) == (120, "red"))


def test_under_a_max_height_the_picture_keeps_its_shape_and_its_places(easel):
    easel = easel(800)
    easel.page.evaluate("picture.element.style.maxHeight = '180px'")
    easel.show(*drawn_by(ball, PICTURES, Dot(20)), picked=["ball"])
    canvas = easel.canvas()
    assert canvas.size == (320, 180)
    assert canvas.getpixel((40, 68)) == kit.WHITE
    for x in (40, 240 + 40, 240 + 70):
        easel.page.mouse.click(x, 90)
    assert easel.page.evaluate("picks") == ["ball"]
