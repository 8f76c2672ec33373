"""What runs on a Ray node, and the credentials that it is lent."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Self

from arena_bench.devices import choose_device
from arena_bench.engine.worker import LocalWorker
from arena_bench.errors import InputError
from arena_bench.generators.registry import open_generator
from arena_bench.metrics.base import Metric
from arena_bench.metrics.registry import open_metrics
from arena_bench.model_kind import ModelKind
from arena_bench.secrecy import without_key
from arena_bench.settings import Settings

# The model's fingerprint, and the metrics.
Opened = tuple[str | None, Mapping[str, Metric]]


@dataclass(frozen=True)
class Credentials:
    """They travel as a call's argument, since Ray logs and displays a `runtime_env`."""

    environment: Mapping[str, str] = field(repr=False)

    @classmethod
    def of_this_machine(cls, settings: Settings) -> Self:
        from huggingface_hub import get_token

        environment = {"HF_TOKEN": token} if (token := get_token()) else {}
        if ModelKind.of(settings.model) is ModelKind.ENDPOINT:
            # Even when it is unset here: a node's own address would be another model.
            environment["OPENAI_BASE_URL"] = os.environ.get("OPENAI_BASE_URL", "")
            if key := os.environ.get("OPENAI_API_KEY", "").strip():
                environment["OPENAI_API_KEY"] = key
        return cls(environment)

    def hidden_in(self, text: str) -> str:
        secrets = (self.environment.get(name, "") for name in ("HF_TOKEN", "OPENAI_API_KEY"))
        return reduce(without_key, secrets, text)


class Actor(LocalWorker):
    """Opens the model and the metrics from its own machine's disk or cache."""

    def __init__(self) -> None:
        """The work is left to `open`, since Ray reports a constructor's error as a lost worker."""

    def open(
        self, settings: Settings, folder: str, credentials: Credentials, on_gpu: bool
    ) -> Opened:
        os.environ.update(credentials.environment)
        if on_gpu and choose_device() != "cuda":
            raise InputError(
                "Ray gave it a GPU that PyTorch cannot use, so it would render on the CPU. "
                "Install a GPU build of PyTorch, and the GPU's driver, on its node."
            )
        if Path(folder).is_dir():
            os.chdir(folder)  # Relative paths and py: modules start where the run did.
        generator, metrics = open_generator(settings), open_metrics(settings)
        super().__init__(generator, metrics, settings.device)
        self._originals = tempfile.TemporaryDirectory(prefix="arena-originals-")
        return generator.identity.fingerprint, metrics

    def receive(self, digest: str, content: bytes) -> Path:
        path = Path(self._originals.name, digest)
        path.write_bytes(content)
        return path

    def close(self) -> None:
        self._originals.cleanup()
