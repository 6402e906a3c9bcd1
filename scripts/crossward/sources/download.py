"""Fetch PhysioNet 2019 from its public bucket. Nothing else in Crossward uses the network."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
import yaml
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from tqdm import tqdm

from crossward.errors import InputError
from crossward.paths import RESOURCES
from crossward.storage import whole

THREADS = 32  # the files are tiny, so the time goes on round trips
ATTEMPTS = 3  # for each file; the client does not retry a body that breaks off
RECORD = re.compile(r"\w+\.psv")
LOCAL_COPY = "point at a local copy with `--config data=DIR`"


@dataclass(frozen=True)
class Release:
    """Where one part of the data is, and what a whole copy of it holds."""

    bucket: str
    region: str
    prefix: str
    files: int
    sha256: str


def published(part: str) -> Release:
    entry = yaml.safe_load((RESOURCES / "physionet2019.yaml").read_bytes())
    parts = entry.pop("parts")
    if part not in parts:
        raise InputError(f"{part} is not one of {', '.join(parts)}. To read it, {LOCAL_COPY}.")
    return Release(**entry, **parts[part])


def download(
    folder: Path, part: str, *, endpoint: str | None = None, release: Release | None = None
) -> Path:
    """Make `folder / part` a checked copy of that part, fetching only what it lacks; return it."""
    release, target = release or published(part), folder / part
    if not _flaw(target, release):
        return target
    try:
        _fetch(_client(release, endpoint), release, target)
    except (BotoCoreError, ClientError) as error:
        raise InputError(
            f"Could not download {part} from s3://{release.bucket} ({error}). "
            f"Run again to resume, or {LOCAL_COPY}."
        ) from None
    except OSError as error:
        raise InputError(f"Could not write to {target}: {error.strerror}.") from None
    if flaw := _flaw(target, release):
        raise InputError(f"{target} {flaw}. Delete it and run again, or {LOCAL_COPY}.")
    return target


def _client(release: Release, endpoint: str | None) -> Any:
    # Unsigned, with a region and fixed defaults: it never looks for credentials or a cloud host.
    config = Config(
        signature_version=UNSIGNED,
        region_name=release.region,
        defaults_mode="standard",
        connect_timeout=2,
        read_timeout=10,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=THREADS,
    )
    return boto3.Session().client("s3", endpoint_url=endpoint, config=config)


def _fetch(client: Any, release: Release, target: Path) -> None:
    prefix = f"{release.prefix}/{target.name}/"
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=release.bucket, Prefix=prefix)
    etags = {
        name: entry["ETag"].strip('"')
        for page in pages
        for entry in page.get("Contents", [])
        if RECORD.fullmatch(name := entry["Key"].removeprefix(prefix))
    }
    if len(etags) != release.files:
        raise InputError(
            f"s3://{release.bucket}/{prefix} lists {len(etags):,} files, not {release.files:,}. "
            f"Try again later, or {LOCAL_COPY}."
        )

    def fetch(name: str) -> None:
        file = target / name
        if file.exists() and _md5(file) == etags[name]:
            return
        content = _get(client, release.bucket, prefix + name)
        with whole(file) as scratch:
            scratch.write_bytes(content)

    with ThreadPoolExecutor(THREADS) as pool:
        list(tqdm(pool.map(fetch, etags), target.name, len(etags), unit="file"))


def _get(client: Any, bucket: str, key: str, attempts: int = ATTEMPTS) -> bytes:
    try:
        return client.get_object(Bucket=bucket, Key=key)["Body"].read()
    except BotoCoreError:
        if attempts == 1:
            raise
        return _get(client, bucket, key, attempts - 1)


def _md5(file: Path) -> str:
    return hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()


def _flaw(target: Path, release: Release) -> str | None:
    """Why the folder is not a whole copy, if it is not."""
    files = sorted(target.glob("[!.]*.psv"))
    if len(files) != release.files:
        return f"holds {len(files):,} .psv files, not {release.files:,}"
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return None if digest.hexdigest() == release.sha256 else "does not have the expected SHA-256"
