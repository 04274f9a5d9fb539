"""The report in a real browser."""

import io
import math
import struct

import pytest
from PIL import Image
from playwright.sync_api import expect

import maegeri
from maegeri.optimization.view.numbers import shown
from maegeri.report.page import player_page
from tests.support.browser import opened_report, watched_page
from tests.support.samples import STRIKE, kick_job, small_job
from tests.support.seeing import (
    IVORY,
    RED,
    body_turn,
    in_viewer,
    pixels_of,
    plotted,
    point_of,
    press,
    saved_by,
    seek,
    unfold,
)

HOSTILE = "</script><img src=x onerror=alert(1)> $plotly"
WITHOUT_WEBGL = """const usual = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.startsWith("webgl") ? null : usual.call(this, kind, ...rest);
};"""
CORNERS = [(0, 0, 0), (0.1, 0, 0), (0, -0.4, 0), (0, 0, 0.1)]
FACES = [(0, 1, 2), (0, 2, 3), (0, 3, 1), (1, 3, 2)]
WITH_A_BONE = """<OpenSimDocument Version="40000"><Model name="boned"><Ground name="ground"/>
<BodySet><objects><Body name="limb"><mass>1</mass><mass_center>0 -0.2 0</mass_center>
<inertia>0.01 0.01 0.01 0 0 0</inertia><attached_geometry><Mesh name="bone"><socket_frame>..</socket_frame>
<scale_factors>2 1 1</scale_factors><mesh_file>Limb.{}</mesh_file></Mesh></attached_geometry></Body></objects>
</BodySet><JointSet><objects><PinJoint name="pin"><socket_parent_frame>/ground</socket_parent_frame>
<socket_child_frame>/bodyset/limb</socket_child_frame><coordinates><Coordinate name="q"/></coordinates>
</PinJoint></objects></JointSet></Model></OpenSimDocument>"""


def opened(browser, result, folder):
    result.save(folder)
    return opened_report(browser, folder / "report.html")


def curves_in(page, title):
    return {curve["name"]: curve["y"] for curve in plotted(unfold(page, title))}


def test_the_report_draws_the_curves_and_shows_names_as_text(browser, database, tmp_path):
    result = maegeri.optimize(small_job(name=HOSTILE, model={"base": "thigh", "name": HOSTILE}))
    with opened(browser, result, tmp_path) as page:
        assert (page.inner_text("h1"), page.locator("img").count()) == (HOSTILE, 0)
        assert plotted(page, "hip")[0]["y"] == pytest.approx(result.motion["hip"], rel=1e-5)
        for title, channel in [("Activation", "activation"), ("Tendon force", "tendon_force")]:
            expected = result.motion[f"rectus_femoris/{channel}"]
            assert curves_in(page, title)["rectus_femoris"] == pytest.approx(expected, rel=1e-5)
        assert curves_in(page, "Progress of each region")["region 2"] == [
            e.regions[2] for e in result.history
        ]
        assert len(curves_in(page, "Migrations")["accepted"]) == sum(result.history[-1].accepted) > 0


def test_the_kick_plays_touches_its_target_and_is_saved(browser, database, tmp_path):
    formula = {"kind": "expression", "formula": "hip<knee", "weight": 0.01}
    job = kick_job(STRIKE, {"kind": "effort", "weight": 0.1}, formula, stop={"evaluations": 30_000})
    result = maegeri.optimize(job)
    [ball] = [marker for marker in result.job.model.markers if marker.name == "ball"]
    with opened(browser, result, tmp_path) as page:

        def gap():
            return math.dist(point_of(page, ball.body, ball.location), STRIKE["target"])

        assert gap() == pytest.approx(STRIKE["radius"], abs=0.002)
        assert pixels_of(page, RED) > 100
        name, content = saved_by(page, "Save picture")
        picture = Image.open(io.BytesIO(content))
        assert (name, len(picture.getcolors(10**6)) > 500) == ("Untitled - picture.png", True)
        seek(page, 0)
        assert (gap() > 0.5, pixels_of(page, RED)) == (True, 0)

        camera = "viewer.camera.lens.position.toArray()"
        places = [in_viewer(page, camera)]
        for key in ("ArrowRight", "Shift+ArrowUp", "+"):
            page.locator(".surface").press(key)
            places.append(in_viewer(page, camera))
            assert math.dist(*places[-2:]) > 0.02
        press(page, "Top")
        assert in_viewer(page, "viewer.camera.axes()[2].y") == pytest.approx(1, abs=1e-3)

        cursor = page.locator(".cursor").first
        left = cursor.bounding_box()["x"]
        name, content = saved_by(page, "Save video")
        assert (name, content[:4], len(content) > 5000) == ("Untitled - video.webm", b"\x1aE\xdf\xa3", True)
        assert cursor.bounding_box()["x"] > left + 100
        rows = [row.split("\t") for row in unfold(page, "Terms").locator("tbody tr").all_inner_texts()]
    assert [row[0] for row in rows] == ["strike with ball", "effort: activation^2", "integral of hip<knee"]
    assert sum(float(row[3]) for row in rows) == pytest.approx(result.best.verified_objective, rel=1e-3)


def mesh_files():
    points = " ".join(str(value) for corner in CORNERS for value in corner)
    corners = " ".join(str(corner) for face in FACES for corner in face)
    vtp = f"""<?xml version="1.0"?>\n<VTKFile type="PolyData" version="0.1" byte_order="LittleEndian">
    <PolyData><Piece NumberOfPoints="4" NumberOfVerts="0" NumberOfLines="0" NumberOfStrips="0"
    NumberOfPolys="4"><Points>
    <DataArray type="Float32" NumberOfComponents="3" format="ascii">{points}</DataArray></Points><Polys>
    <DataArray type="Int32" Name="connectivity" format="ascii">{corners}</DataArray>
    <DataArray type="Int32" Name="offsets" format="ascii">3 6 9 12</DataArray>
    </Polys></Piece></PolyData></VTKFile>"""
    obj = [f"v {x} {y} {z}" for x, y, z in CORNERS] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in FACES]
    facets = [struct.pack("<12fH", 0, 0, 0, *(v for k in face for v in CORNERS[k]), 0) for face in FACES]
    stl = bytes(80) + struct.pack("<I", len(FACES)) + b"".join(facets)
    return {"vtp": vtp.encode(), "obj": "\n".join(obj).encode(), "stl": stl}


@pytest.mark.parametrize("kind", ["vtp", "obj", "stl"])
def test_a_models_own_bones_come_from_its_geometry_folder(chromium, tmp_path, kind):
    (model := tmp_path / "boned.osim").write_text(WITH_A_BONE.format(kind))
    (folder := tmp_path / "Geometry").mkdir()
    (folder / f"limb.{kind}").write_bytes(mesh_files()[kind])
    (player := tmp_path / "player.html").write_text(player_page(maegeri.simulate(model, 0.01).play().choices))
    with watched_page(chromium, offline=True) as page:
        page.goto(player.as_uri())
        assert pixels_of(page, IVORY) == 0
        page.get_by_label("Geometry folder").set_input_files(folder)
        page.wait_for_function(
            "document.querySelector('.surface').viewer.actors[0].bodies[0].children[0].scale.x === 2"
        )
        assert pixels_of(page, IVORY) > 2000
    assert page.troubles == []


def test_without_webgl_the_same_scene_is_drawn_as_svg(browser, tmp_path):
    motion = maegeri.simulate("thigh", 0.5, {"rectus_femoris": 1})
    (player := tmp_path / "player.html").write_text(player_page(motion.play().choices))
    with watched_page(browser) as page:
        page.add_init_script(WITHOUT_WEBGL)
        page.goto(player.as_uri())
        seek(page, 0.5)
        assert body_turn(page, "thigh") == pytest.approx(motion["hip"][-1], abs=0.05)
        assert page.locator(".surface svg path").count() > 30
        expect(page.get_by_role("button", name="Save video")).to_have_count(0)
        assert saved_by(page, "Save picture")[1].startswith(b"<svg")
    assert page.troubles == []


def test_numbers_are_shown_to_four_figures():
    values = [15_612.3, 0.012345678, -2.0, 3e9, None]
    assert [shown(value) for value in values] == ["15610", "0.01235", "-2", "3e+09", "diverged"]
