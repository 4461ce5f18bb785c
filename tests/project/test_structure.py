"""The layout stays easy to find one's way in."""

import ast
import re
from collections import Counter, defaultdict

import pytest

from devkit.project import ROOT, product_files

MOST_LOOSE_FILES, MOST_IN_A_FOLDER = 6, 16
SOURCES = {
    file.relative_to(ROOT).as_posix(): file.read_text(encoding="utf-8")
    for file in product_files()
    if file.suffix == ".py"
}
# Each file in these folders serves one kind of body, and so knows which it has.
ONE_KIND = ("core/bodies/", "core/formats/", "scene/rig/", "scene/surface/")
BODY_TYPES = {"ARMATURE", "MESH"}
BODY_CLASSES = {
    "RigCharacter",
    "Skeleton",
    "SkeletonClip",
    "SkeletonPerformance",
    "Surface",
    "SurfaceCharacter",
    "SurfacePerformance",
}
MAY_ASK = {
    "scene/kinds.py",
    "scene/terrain.py",  # asks about the ground, and not about a character
    "scene/properties/character.py",  # likewise
    "scene/storage/format_1.py",  # asks about an old result
    "scene/storage/migrations.py",  # likewise
}


def test_core_keeps_its_files_in_small_folders():
    counts = Counter(path.rpartition("/")[0] for path in SOURCES if path.startswith("core/"))
    assert 0 < counts["core"] <= MOST_LOOSE_FILES
    assert {folder: count for folder, count in counts.items() if count > MOST_IN_A_FOLDER} == {}


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for path, source in SOURCES.items():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path)
    assert places["Clip"] == ["core/motion/clip.py"]
    assert set(places) >= BODY_CLASSES, "one was renamed, so `asks_which_body` would no longer see it"
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def asks_which_body(source):
    """Whether it compares something with a body's object type, or tests for a body's class."""
    nodes = list(ast.walk(ast.parse(source)))
    compared = (each for node in nodes if isinstance(node, ast.Compare) for each in ast.walk(node))
    values = {each.value for each in compared if isinstance(each, ast.Constant)}
    tests = (node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "isinstance")
    classes = {name for call in tests for name in re.findall(r"\w+", ast.unparse(call.args[1]))}
    return bool(values & BODY_TYPES or classes & BODY_CLASSES)


def test_only_kinds_tells_one_body_from_another():
    asking = {path for path, source in SOURCES.items() if asks_which_body(source)}
    assert "scene/kinds.py" in asking
    assert {path for path in asking if not path.startswith(ONE_KIND)} - MAY_ASK == set()


@pytest.mark.parametrize(
    ("source", "asks"),
    [
        ("obj.type == 'ARMATURE'", True),
        ("obj.type in ('CURVE', 'MESH')", True),
        ("isinstance(body, Skeleton | None)", True),
        ("has_bones(obj)", False),
        ("isinstance(piece, Transition)", False),
    ],
)
def test_what_counts_as_asking(source, asks):
    assert asks_which_body(source) == asks


def test_the_rest_of_core_imports_no_kind_of_body():
    def imports_a_body(source):
        imports = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom))
        return any(re.search(r"\bbodies\b", ast.unparse(node)) for node in imports)

    assert imports_a_body("from ..bodies.skeleton.body import Skeleton")
    assert imports_a_body("from .. import bodies")
    shared = [path for path in SOURCES if path.startswith("core/") and not path.startswith(ONE_KIND)]
    assert [path for path in shared if imports_a_body(SOURCES[path])] == []


@pytest.mark.parametrize("page", ["architecture.md", "development.md", "format.md"])
def test_the_files_that_the_developers_pages_name_exist(page):
    """A name may leave out leading folders."""
    folders = (ROOT / name for name in ("tests", "tools", "benchmarks"))
    known = [
        *SOURCES,
        *(file.relative_to(ROOT).as_posix() for each in folders for file in each.rglob("*.py")),
    ]
    named = re.findall(r"`([a-z_0-9/]+\.py)`", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert named
    assert [name for name in named if not any(f"/{path}".endswith(f"/{name}") for path in known)] == []
