"""Records what a run was made of, so that it can be trusted and repeated."""

import platform
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from pydantic_core import to_jsonable_python

from arena_bench.audit.arguments import arguments_for
from arena_bench.audit.audit import Audit
from arena_bench.audit.resources import metric_records
from arena_bench.files import digest_of
from arena_bench.options import FIELDS
from arena_bench.reports.report import Provenance

_PACKAGES = (
    "arena-bench",
    "diffusers",
    "lpips",
    "numpy",
    "open-clip-torch",
    "pillow",
    "pytest",
    "timm",
    "torch",
    "transformers",
)


def provenance_of(audit: Audit) -> Provenance:
    settings, resources = audit.settings, audit.resources
    identity = resources.generator.identity
    runtimes = audit.runtimes()
    works = [
        (work.id, work.title, work.artist, sorted(work.motifs), resources.originals[work.id].digest)
        for work in audit.artworks
    ]
    return Provenance(
        model=settings.model or "",
        fingerprint=identity.fingerprint,
        weights=dict(identity.weights),
        generation=dict(identity.generation),
        settings={name: to_jsonable_python(getattr(settings, name)) for name in FIELDS},
        arguments=arguments_for(settings),
        seed=settings.seed,
        collection_sha256=digest_of(works),
        metrics=metric_records(resources.metrics),
        versions=_versions(),
        device=", ".join(sorted({one["device"] for one in runtimes if "device" in one})) or None,
        runtimes=runtimes,
        commit=_commit(),
        baseline=audit.inputs.baseline.record() if audit.inputs.baseline else None,
    )


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions


def _commit() -> str | None:
    try:
        done = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, check=True)
    except OSError, subprocess.CalledProcessError:
        return None
    return done.stdout.decode().strip()
