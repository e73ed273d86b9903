import json
import shutil

import pytest

from model.bundle import FORMAT, MANIFEST_FILE, Bundle, open_all, shipped, write_manifest
from model.errors import BundleError
from model.system.files import atomically
from tests import toy


def copy(folder, **changes):
    shutil.copytree(toy.BUNDLE, folder)
    manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest | changes))
    return folder


@pytest.mark.parametrize(
    "file", sorted(path.name for path in toy.BUNDLE.iterdir() if path.is_file())
)
@pytest.mark.parametrize("damage", ["missing", "cut short"])
def test_damage_to_any_file_is_refused_by_name(tmp_path, file, damage):
    path = copy(tmp_path / "mine") / file
    path.unlink() if damage == "missing" else path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BundleError, match=f"mine.*{file}"):
        open_all([tmp_path])


def test_a_newer_format_is_refused_with_both_versions(tmp_path):
    folder = copy(tmp_path / "mine", format=FORMAT + 1, architecture="unheard of")
    with pytest.raises(
        BundleError, match=f"mine has bundle format {FORMAT + 1}.*up to format {FORMAT}"
    ):
        Bundle.open(folder)


@pytest.mark.parametrize("checksums", [{"../secret": "0"}, {"/etc/passwd": "0"}, {}])
def test_a_manifest_must_vouch_for_its_own_files_and_no_others(tmp_path, checksums):
    with pytest.raises(BundleError, match="damaged"):
        Bundle.open(copy(tmp_path / "mine", checksums=checksums))


def test_the_version_follows_the_files_and_not_the_name(tmp_path):
    bundle = Bundle.open(copy(tmp_path / "mine", name="other"))
    assert bundle.version == Bundle.open(toy.BUNDLE).version
    (bundle.folder / "cases.json").write_text('{"en": [], "de": []}')
    assert (
        write_manifest(bundle.folder, bundle.manifest, bundle.manifest.checksums).version
        != bundle.version
    )


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    def fail():
        with atomically(tmp_path / "file") as draft:
            draft.write_text("half")
            raise OSError("disk full")

    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_users_own_bundle_goes_before_the_shipped_one_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy(tmp_path / "en-de")
    (tmp_path / "de-en").mkdir()  # Such as a folder of training data.
    assert [bundle.manifest.name for bundle in open_all(["en-de", "de-en"])] == ["toy", "de-en"]


def test_an_empty_folder_is_fine_beside_a_model_and_not_alone(tmp_path):
    assert len(open_all([tmp_path, toy.BUNDLE])) == 1
    with pytest.raises(BundleError, match="no bundle in"):
        open_all([tmp_path])


@pytest.mark.parametrize(("name", "least"), [("en-de", 12), ("de-en", 14)])
def test_shipped_bundles_are_small_and_carry_scores_and_credits(name, least):
    bundle = Bundle.open(name)
    manifest = bundle.manifest
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) < 35e6
    assert manifest.graphs == {"onnx": "int8"}
    assert {(s.data, s.metric): s.value for s in manifest.scores}["newstest2014", "BLEU"] >= least
    assert manifest.training.data
    assert all(corpus.credit for corpus in manifest.training.data)


def test_the_shipped_directions_share_their_pieces():
    assert len({bundle.manifest.checksums["pieces.model"] for bundle in open_all(shipped())}) == 1
