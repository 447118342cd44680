"""Datasets on the Hugging Face Hub: `hf://datasets/OWNER/NAME[@REVISION][/CONFIG or PATH]`."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from itemlint.errors import InputError
from itemlint.hashing import digest
from itemlint.home import Home
from itemlint.tasks.files import writing
from itemlint.tasks.ingest.containers.files import is_data_file
from itemlint.tasks.ingest.splits import SourceFile, category_of, split_name, split_of

_ADDRESS = re.compile(
    r"hf://(?:datasets/)?(?P<repo>[\w.-]+/[\w.-]+)(?:@(?P<revision>refs/(?:convert|pr)/\w+|[^/]+))?(?:/(?P<part>.*))?"
)
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class _Listing:
    commit: str
    files: list[str]
    configs: list[dict[str, Any]]
    """As the dataset's card declares them."""


@dataclass
class Dataset:
    """A dataset at one commit. A file is downloaded only when it is asked for."""

    repo: str
    commit: str
    cache: Path
    files: list[SourceFile] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def download(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

        try:
            with disable_progress_bars():
                path = hf_hub_download(
                    self.repo,
                    name,
                    repo_type="dataset",
                    revision=self.commit,
                    cache_dir=self.cache,
                    endpoint=_endpoint(),
                )
        except Exception as error:  # the library lets through those of its HTTP client and its download backends
            raise InputError(f"hf://datasets/{self.repo}: {name} cannot be downloaded: {_cause(error)}") from None
        return Path(path)


def open_dataset(address: str, home: Home) -> Dataset:
    if not (match := _ADDRESS.fullmatch(address.rstrip("/"))):
        raise InputError(f"{address}: expected a path or hf://datasets/OWNER/NAME; download other addresses first")
    cache = home.cache / "hub"
    listing, warnings = _listing(address, match["repo"], match["revision"] and unquote(match["revision"]), cache)
    return Dataset(match["repo"], listing.commit, cache, _select(address, listing, match["part"]), warnings)


def _listing(address: str, repo: str, revision: str | None, cache: Path) -> tuple[_Listing, list[str]]:
    """Asks the Hub which commit is meant. While it is down, the last answer stands."""
    from huggingface_hub import HfApi

    saved = cache / f"listing-{digest(repo, revision)}.json"
    try:
        info = HfApi(_endpoint()).dataset_info(repo, revision=revision, timeout=_TIMEOUT_SECONDS)
    except Exception as error:
        if _status(error) in (401, 403, 404) or not saved.is_file():
            raise InputError(f"{address}: {_cause(error)}") from None
        listing = _Listing(**json.loads(saved.read_text("utf-8")))
        return listing, [f"{address}: {_cause(error)}. The last known commit, {listing.commit[:12]}, was read."]
    configs = (info.card_data.get("configs") if info.card_data else None) or []
    files = sorted(sibling.rfilename for sibling in info.siblings or [])
    listing = _Listing(str(info.sha), files, [config for config in configs if isinstance(config, dict)])
    with suppress(InputError), writing(saved) as draft:  # another reader of this dataset may have got there first
        draft.write_text(json.dumps(asdict(listing)), "utf-8")
    return listing, []


def _endpoint() -> str | None:
    """Read now, since the library reads it only once, when something first imports it."""
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _cause(error: Exception) -> str:
    """The library's own message may quote the request, so it is not passed on."""
    status = _status(error)
    if status in (401, 403):
        return "there is no such dataset, or it is private or gated; for those, set HF_TOKEN"
    if status == 404:
        return "the Hub has no such dataset, revision or file"
    return f"the Hub cannot be reached ({status or type(error).__name__})"


def _select(address: str, listing: _Listing, part: str | None) -> list[SourceFile]:
    data = [name for name in listing.files if is_data_file(PurePosixPath(name))]
    configs = {str(config.get("config_name", "default")): config for config in listing.configs}
    if part:
        chosen = [name for name in configs if fnmatchcase(name, part)]
    else:
        chosen = [n for n in configs if configs[n].get("default") or n == "default" or len(configs) == 1][:1]
        if configs and not chosen:
            raise InputError(f"{address} has several configs; add one, or * for all, to it: {', '.join(configs)}")
    found = [
        SourceFile(file, split or split_of(PurePosixPath(file)), name if len(chosen) > 1 else None)
        for name in chosen
        for split, patterns in _data_files(configs[name])
        for file in data
        if any(fnmatchcase(file, pattern.removeprefix("./").replace("**/", "*")) for pattern in patterns)
    ]
    if not chosen:
        paths = [PurePosixPath(n) for n in data if not part or fnmatchcase(n, part) or n.startswith(f"{part}/")]
        named = len({category_of(path) for path in paths}) > 1
        found = [SourceFile(str(path), split_of(path), category_of(path) if named else None) for path in paths]
    if not found:
        known = f"its configs are: {', '.join(configs)}" if configs else "try @refs/convert/parquet after its name"
        raise InputError(f"{address}: no data file found (loading scripts are never run); {known}")
    return found


def _data_files(config: dict[str, Any]) -> list[tuple[str | None, list[str]]]:
    """The patterns of each split, from any of the forms that a card may use."""
    given = config.get("data_files") or "**"
    folder = f"{config['data_dir'].rstrip('/')}/" if config.get("data_dir") else ""
    if isinstance(given, dict):
        given = [{"split": split, "path": path} for split, path in given.items()]
    entries = [e if isinstance(e, dict) else {"path": e} for e in (given if isinstance(given, list) else [given])]
    return [
        (
            entry.get("split") and split_name(entry["split"]),
            [folder + path for path in ([entry["path"]] if isinstance(entry["path"], str) else entry["path"])],
        )
        for entry in entries
    ]
