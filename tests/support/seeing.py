"""What a page shows: in its viewer, its plots and its fields. `within` is a page, or a part of one."""

import base64

from playwright.sync_api import expect

from tests.support.commands import wait_for

HOSTILE = "<img src=x onerror=alert(1)>"
RED = "r > 120 && g < 0.5 * r && b < 0.5 * r"
GREEN = "g > 100 && r < 0.5 * g && b < 0.75 * g"
ORANGE = "r > 170 && g < 0.8 * r && g > 0.3 * r && b < 0.62 * r"
IVORY = "r > 120 && r > b + 12 && r < g + 14"
_NOTE_WHAT_IS_SAVED = """() => {
    const blobs = new Map(), address = URL.createObjectURL;
    URL.createObjectURL = (blob) => { const made = address(blob); blobs.set(made, blob); return made; };
    window.saved = new Promise((resolve) => {
        HTMLAnchorElement.prototype.click = function () {
            const reader = new FileReader();
            reader.onload = () => resolve([this.download, reader.result.split("base64,")[1]]);
            reader.readAsDataURL(blobs.get(this.href));
        };
    });
}"""
expect.set_options(timeout=90_000)


def in_viewer(within, expression, argument=None):
    """A JavaScript `expression` of the `viewer` and the `argument`, once a scene has been drawn."""
    script = f"""async (surface, argument) => {{
        while (!surface.viewer?.actors.length) await new Promise((go) => setTimeout(go, 20));
        const {{ viewer }} = surface;
        viewer.draw();
        return {expression};
    }}"""
    return within.locator(".surface").first.evaluate(script, argument)


def body_turn(within, name, actor=0):
    """In degrees about z, as it is drawn."""
    turn = f"viewer.actors[{actor}].bodies.find((body) => body.name === argument).rotation.z"
    return in_viewer(within, f"{turn} * 180 / Math.PI", name)


def on_screen(within, point):
    """Where a point of the ground's frame is in the window, once the picture is in sight."""
    within.locator(".surface").first.scroll_into_view_if_needed()
    spot = "[viewer.project(argument), surface.getBoundingClientRect().toJSON()]"
    at, box = in_viewer(within, spot, list(point))
    return box["left"] + at["x"], box["top"] + at["y"]


def point_of(within, body, location):
    """A point of a body as it is drawn, in the ground's frame."""
    group = "viewer.actors[0].bodies.find((body) => body.name === argument[0])"
    located = f"{group}.localToWorld(viewer.camera.target.clone().fromArray(argument[1])).toArray()"
    return in_viewer(within, located, [body, list(location)])


def pixels_of(within, colour):
    """How many of the picture's pixels have a colour, which is a condition on r, g and b."""
    count = f"""(() => {{
        const {{ width, height }} = viewer.renderer.domElement;
        const copy = new OffscreenCanvas(width, height).getContext("2d");
        copy.drawImage(viewer.renderer.domElement, 0, 0);
        const {{ data }} = copy.getImageData(0, 0, width, height);
        let count = 0;
        for (let k = 0; k < data.length; k += 4) {{
            const r = data[k], g = data[k + 1], b = data[k + 2];
            count += {colour};
        }}
        return count;
    }})()"""
    return in_viewer(within, count)


def seek(within, time):
    within.get_by_role("slider", name="Time").fill(f"{time:g}")


def unfold(within, title):
    fold = within.locator("details.fold", has=within.locator("summary", has_text=title)).first
    fold.locator("summary").first.click()
    fold.locator("> div").wait_for()
    return fold


def plotted(within, title=""):
    """The curves of the first plot with that title, once it is drawn."""
    plot = within.locator(".plot").filter(has_text=title).first.locator(".js-plotly-plot")
    return plot.evaluate("(plot) => plot.data")


def fact(within, name):
    return within.locator(f'dt:text-is("{name}") + dd').first


def field(within, label):
    return within.get_by_label(label, exact=True)


def error_at(page, label):
    """What stands beside the first field with that label."""
    return page.locator(f'[id="{field(page, label).first.get_attribute("aria-describedby")}"]')


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def saved_by(page, name):
    """The name and the content of the file that a button saves. Firefox tells a script of no download."""
    page.evaluate(_NOTE_WHAT_IS_SAVED)
    press(page, name)
    file, content = page.evaluate("window.saved")
    return file, base64.b64decode(content)


def job_shown(page):
    wait_for(lambda: page.evaluate("location.hash.startsWith('#/job/')"), "the job's page", seconds=60)
    return page.evaluate("location.hash").rpartition("/")[2]


def visit(page, address):
    """Within the running application, as a link does."""
    page.evaluate("(address) => { location.hash = `#/${address}`; }", address)
