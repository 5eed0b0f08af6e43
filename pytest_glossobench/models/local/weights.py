"""Where weights are and which they are, found without loading them."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.models.backend import explain
from pytest_glossobench.models.cache import CacheFolder, digest

HUB_NAME = r"\w[\w.-]*(?:/[\w.-]+)?"
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class OnDisk:
    path: Path
    files: tuple[Path, ...]
    cache_dir: Path | None

    @cached_property
    def revision(self) -> str:
        """A hash of the files' content, whatever they are called."""
        folder = CacheFolder(self.cache_dir, "hashes")
        hashes = [_content_hash(file, folder) for file in self.files]
        return f"sha256:{hashes[0] if len(hashes) == 1 else digest(*hashes)}"


def _content_hash(path: Path, folder: CacheFolder) -> str:
    """Gigabytes take seconds to hash, so the hash is kept for as long as the file is untouched."""
    try:
        stat = path.stat()
        key = digest(path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        if not (known := folder.read(key)):
            with path.open("rb") as file:
                known = hashlib.file_digest(file, "sha256").hexdigest()
            folder.write(key, known)
    except OSError as error:
        cause = f"Cannot read {path} ({error.strerror})"
        raise InputError(Problem(cause, "Check that the model's files are all there")) from error
    return known


@dataclass(frozen=True)
class OnHub:
    repo: str
    revision: str | None
    """A commit; None only if the hub's client is not installed."""


def on_hub(repo: str, wanted: str | None, cache_dir: Path | None) -> OnHub:
    """Pin a repository to a commit. The hub is asked only about one never seen here."""
    wanted = wanted or "main"
    if _COMMIT.fullmatch(wanted):
        return OnHub(repo, wanted)
    # The note lets a reply cache answer on a machine that has never had the weights.
    folder, key = CacheFolder(cache_dir, "revisions"), digest(repo, wanted)
    noted = commit = folder.read(key)
    if find_spec("huggingface_hub"):
        commit = _downloaded_commit(repo, wanted) or noted or _published_commit(repo, wanted)
    if commit and commit != noted:
        folder.write(key, commit)
    return OnHub(repo, commit)


def _downloaded_commit(repo: str, wanted: str) -> str | None:
    from huggingface_hub.constants import HF_HUB_CACHE

    ref = Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "refs", wanted)
    try:
        found = _COMMIT.fullmatch(ref.read_text(errors="replace").strip())
    except OSError:
        return None
    return found[0] if found else None


def _published_commit(repo: str, wanted: str) -> str:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repo, revision=wanted, allow_patterns="config.json")).name
    except Exception as error:
        reason = explain(error).splitlines()[0].rstrip(".")
        cause = f"{repo} is not a folder, and the model hub did not supply it ({reason})"
        raise InputError(Problem(cause, "Check the name, the revision and the network")) from error
