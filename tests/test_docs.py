"""The examples in the manual work as written, its links lead somewhere, and its site builds."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import maegeri
from maegeri.queue import lifecycle
from tests.support.browser import watched_page
from tests.support.cluster import Cluster
from tests.support.commands import essence, write_json
from tests.support.commands import maegeri as command
from tests.support.gait import at_means, example, geyer_herr
from tests.support.gait_lab import GAIT2392, PIG_STATIC, PIG_WALK
from tests.support.public import needs_public
from tests.support.samples import ROOT, thigh_job

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    """The page's examples in that language. It must have some, or a test of them would pass unseen."""
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert found, f"{page} has no example in {language}."
    return found


def block_with(page, language, words):
    [found] = [text for text in blocks(page, language) if words in text]
    return found


# This example of the job file names a walker's parts, where the others suit a leg.
SEARCHED_NUMBERS = block_with("reference/job-file.md", "yaml", "pelvis_tx/speed")
JOB_PAGES = [
    "how-to/devices.md",
    "how-to/experiments.md",
    "reference/job-file.md",
    "reference/objectives.md",
    "tutorials/front-kick.md",
]
LEG_JOBS = [text for page in JOB_PAGES for text in blocks(page, "yaml") if text != SEARCHED_NUMBERS]


@pytest.mark.parametrize("text", blocks("reference/model-file.md", "yaml"))
def test_models(text):
    model = maegeri.load_model(YAML(typ="safe").load(text))
    motion = maegeri.simulate(model, 0.3, dict.fromkeys(model.muscle_names, 1))
    assert motion.outcome == "completed"
    assert motion[f"{model.muscle_names[0]}/activation"].max() > 0.05


@pytest.mark.parametrize("text", LEG_JOBS)
def test_jobs(text, database):
    job = thigh_job(model="leg9") | YAML(typ="safe").load(text) | {"stop": {"generations": 1}}
    assert maegeri.optimize(job).state == "finished"


@pytest.mark.parametrize(
    "text", [*blocks("how-to/studies.md", "yaml"), *blocks("how-to/trade-offs.md", "yaml")]
)
def test_studies_and_trade_offs(text):
    given = YAML(typ="safe").load(text)
    if "job" in given:
        job = maegeri.load_job(given | {"job": ROOT / "examples" / given["job"]})
    else:
        job = maegeri.load_job(thigh_job(model="leg9", objective=[]) | given)
    assert lifecycle.checked(job).warnings == []


@pytest.mark.parametrize(
    "path", sorted((ROOT / "examples" / "studies").glob("*.yaml")), ids=lambda path: path.stem
)
def test_the_example_studies_change_their_jobs(path):
    study = maegeri.load_job(path)
    first, last = (
        study.job_at(place).to_dict() | {"name": "", "seed": 1} for place in (0, study.design.size - 1)
    )
    assert first != last


@pytest.mark.long
@pytest.mark.parametrize(
    "text", [block_with("how-to/python.md", "python", words) for words in (".play()", ".analyze(")]
)
def test_the_notebook(text, database, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    exec(text, names := {})
    assert len(names.get("table", names.get("lengths"))) > 500


@pytest.mark.parametrize("text", blocks("how-to/robustness.md", "yaml"))
def test_draws(text):
    job = maegeri.load_job(geyer_herr(duration=1, objective=[{"kind": "gait"}]) | YAML(typ="safe").load(text))
    problem = maegeri.Problem(job)
    assert len({problem.evaluate([at_means(job)], draw)[0] for draw in (None, 0, 1)}) == 3


def test_a_mapping_of_muscles():
    [text] = blocks("how-to/own-walker.md", "yaml")
    job = maegeri.load_job(example("gait") | YAML(typ="safe").load(text))
    assert job.encoding.groups["soleus_l"] == ["gastroc_l", "soleus_l"]


@pytest.mark.parametrize("text", [SEARCHED_NUMBERS, *blocks("reference/locomotion.md", "yaml")])
def test_locomotion(text):
    plain = geyer_herr(duration=1, objective=[{"kind": "gait"}])
    jobs = [maegeri.load_job(document) for document in (plain | YAML(typ="safe").load(text), plain)]
    problem, unchanged = map(maegeri.Problem, jobs)
    [objective] = problem.evaluate([at_means(jobs[0])])
    assert objective == pytest.approx(problem.replay(at_means(jobs[0])).objective, abs=0.02)
    # What the example sets must change the walk, or what is searched.
    assert (objective, problem.size) != (unchanged.evaluate([at_means(jobs[1])])[0], unchanged.size)


def test_the_library(database, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    exec(block_with("how-to/python.md", "python", "maegeri.Problem"), {})
    assert (tmp_path / "results" / "mine" / "report.html").exists()
    assert (tmp_path / "results" / "best.csv").exists()


def test_the_client_and_curl(tmp_path, own_database):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'served.sqlite'}") as server:
        server.api()
        exec(blocks("how-to/server.md", "python")[0].replace("http://127.0.0.1:8000", server.url), {})
        posted = re.search("-d '(.*?)'", blocks("how-to/server.md", "sh")[1], re.DOTALL)[1]
        assert server.result(server.submit(json.loads(posted)))["state"] == "finished"
    assert (tmp_path / "results" / "remote" / "report.html").exists()


def test_from_markers_to_activations(own_database, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for line in block_with("how-to/tracking.md", "sh", "maegeri ik").splitlines():
        done = command(*line.split()[1:])
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
    results = [
        json.loads((tmp_path / "results" / name / "result.json").read_text()) for name in ("reach", "tracked")
    ]
    assert results[0]["best"]["measures"]["distance"] < 0.005
    assert results[1]["best"]["measures"]["rms_error"] < 0.5


@pytest.mark.long
@needs_public
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
def test_the_gait_labs_pages(own_database, tmp_path, capsys):
    files = {"gait2392.osim": GAIT2392.path(GAIT2392.model), "static.c3d": PIG_STATIC}
    files |= dict.fromkeys(["walk.c3d", "walk1.c3d", "walk2.c3d"], PIG_WALK)
    files |= {name: GAIT2392.path(name) for name in (*GAIT2392.scalings[0], GAIT2392.markers)}
    for name, source in files.items():
        shutil.copyfile(source, tmp_path / name)
    (tmp_path / "anna.yaml").write_text(blocks("tutorials/gait-lab.md", "yaml")[0])
    lines = [*blocks("tutorials/gait-lab.md", "sh"), *blocks("how-to/scaling.md", "sh")]
    lines += [
        "maegeri ik subject.osim walk.c3d --up z --lowpass 6 --out walk.mot",
        *blocks("how-to/dynamics.md", "sh"),
    ]
    for line in lines:
        done = command(*shlex.split(line, comments=True)[1:])
        assert done.returncode == 0, done.stderr

    setup = YAML(typ="safe").load(blocks("how-to/scaling.md", "yaml")[0])
    scaled = maegeri.scale("gait2392.osim", "static.c3d", markers="plug-in-gait", up="z", setup=setup)
    assert (scaled.factors["toes_l"], scaled.segments["femur_l"].basis) == (0.95, "marker pairs")

    tracked = maegeri.optimize(YAML(typ="safe").load(blocks("how-to/tracking.md", "yaml")[0]))
    assert tracked.best.measures["angle_error"] < 3

    exec(blocks("tutorials/gait-lab.md", "python")[0], {})
    peaks = [float(line.split()[1]) for line in capsys.readouterr().out.splitlines()]
    assert peaks == pytest.approx([-1.25, -1.25], abs=0.15)  # N m/kg, as in any normal walk


def test_the_slurm_script_goes_on_after_its_time_limit(own_database, tmp_path):
    job = thigh_job(stop={"evaluations": 800_000})
    write_json(tmp_path / "job.yaml", job)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    slurm = {"SLURM_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "3", "SLURM_CPUS_PER_TASK": "1", "PATH": path}
    script = {"args": ["bash", "-c", blocks("how-to/slurm.md", "sh")[0]], "env": os.environ | slurm}
    with subprocess.Popen(**script, stderr=subprocess.PIPE, text=True) as task:
        next(line for line in task.stderr if "evaluations" in line)
        task.terminate()
        assert "Stopped" in task.stderr.read()
    subprocess.run(**script, check=True)
    saved = json.loads((tmp_path / "results" / "seed-3" / "result.json").read_text())
    assert essence(saved) == essence(maegeri.optimize(job | {"seed": 3}).to_dict())


def test_the_lift_of_the_tutorial_is_the_example():
    [text] = blocks("tutorials/lifting.md", "yaml")
    assert text in (ROOT / "examples" / "ergonomics" / "floor_lift.yaml").read_text()


def test_the_posture_request():
    assert maegeri.predict_posture(json.loads(blocks("how-to/posture.md", "json")[0])).reached


def test_the_commands_that_simulate_and_analyze(own_database, tmp_path):
    (tmp_path / "excitations.csv").write_text(block_with("reference/tables.md", "csv", "time"))
    for name in ("simulate", "analyze"):
        done = command(*block_with("how-to/run-jobs.md", "sh", f"maegeri {name}").split()[1:])
        assert done.returncode == 0, done.stderr
    assert "rectus_femoris/moment_arm/hip" in (tmp_path / "lengths.csv").read_text()


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def is_generated(page):
    """Such a page gets its headings in the build, which checks the links to them."""
    return "<!-- generated:" in page.read_text()


def anchors_of(page):
    """As the repository's host makes them. The strict build checks those of the site."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    links = re.findall(r"\]\((?!http)([^)]*)\)", prose_of(page))
    pictures = re.findall(r'<img src="(?!http)([^"]*)"', prose_of(page))
    for link in (*links, *pictures):
        path, _, anchor = link.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), link
        if anchor and not is_generated(linked):
            assert anchor in anchors_of(linked), link


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_search_index_holds_the_generated_reference(site):
    sections = json.loads((site / "search" / "search_index.json").read_text())["docs"]
    text_at = {section["location"]: section["text"] for section in sections}
    assert "warm_start" in text_at["reference/keys/search.html#job"]
    assert "--threads" in text_at["reference/commands.html#maegeri-run"]
    for name in set(maegeri.__all__) - {"__version__"}:
        assert f"reference/python.html#maegeri.{name}" in text_at


def test_the_site_loads_nothing_from_another_host(site):
    another_host = r"""["']?(?:https?:)?//"""
    loaded_by_page = re.compile(rf"<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)={another_host}")
    loaded_by_style = re.compile(rf"(?:url\(|@import ){another_host}")
    assert [page.name for page in site.rglob("*.html") if loaded_by_page.search(page.read_text())] == []
    assert [style.name for style in site.rglob("*.css") if loaded_by_style.search(style.read_text())] == []


def test_the_search_works_from_the_disk(site, chromium):
    with watched_page(chromium, offline=True) as page:
        page.goto((site / "index.html").as_uri())
        page.get_by_role("textbox", name="Search").press_sequentially("warm_start")
        page.locator(".md-search-result a[href*='reference/keys/search.html']").first.wait_for(
            state="attached"
        )
    assert page.troubles == []
    assert [address for address in page.requested if not address.startswith("file:")] == []
