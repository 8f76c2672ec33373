"""Finds a batch size from the run's own batches, so that no image is rendered just to measure."""

from collections.abc import Callable

from arena_bench.settings import Settings

MOST_IMAGES = 64
# From 64 rows on, diffusers' upsamplers undo channels_last, which costs a small model about 8%.
_MOST_IMAGES_ON_CPU = 60
# Pixels a batch.
_ON_CPU = 64 * 64 * 64
_FIRST_ON_GPU = 2**20
_COMPILED_ON_GPU = 2**22
_MOST_ON_GPU = 2**24

_WORTHWHILE_GAIN = 1.03
_SHARE_OF_TIMEOUT = 0.1


class BatchSizer:
    """On CUDA, doubles the batch while that fits and pays. Elsewhere the image size decides, so
    that a resumed run batches alike."""

    def __init__(
        self, settings: Settings, device_type: str, pixels: int, fits_double: Callable[[], bool]
    ) -> None:
        most = _MOST_IMAGES_ON_CPU if device_type == "cpu" else MOST_IMAGES

        def images(budget: int) -> int:
            return max(1, min(budget // pixels, most))

        budget = _FIRST_ON_GPU if device_type in ("cuda", "mps") else _ON_CPU
        if device_type == "cuda" and settings.compile:
            # A search would compile again for each size that it tried.
            budget = _COMPILED_ON_GPU
        self.size = settings.batch_size or images(budget)
        self.searching = device_type == "cuda" and not (settings.batch_size or settings.compile)
        self.seconds_an_image: float | None = None
        self._fixed = settings.batch_size is not None
        self._most = images(_MOST_ON_GPU)
        self._longest = settings.timeout * _SHARE_OF_TIMEOUT
        self._fits_double = fits_double
        self._warm: set[int] = set()
        self._needs_warming = device_type != "cpu"

    def shrink_to(self, size: int) -> None:
        """Memory ran out: this is the size from now on."""
        self.size, self.searching = size, False

    def record(self, images: int, seconds: float) -> None:
        """Takes the time of a batch in which nothing was compiled."""
        # A GPU's first batch of each size also picks kernels and claims memory.
        cold = self._needs_warming and images not in self._warm
        self._warm.add(images)
        if cold or images != self.size:
            return
        before, self.seconds_an_image = self.seconds_an_image, seconds / images
        if seconds > self._longest and not self._fixed:
            self.shrink_to(max(1, int(self._longest / self.seconds_an_image)))
        elif not self.searching:
            return
        elif before is not None and before < self.seconds_an_image * _WORTHWHILE_GAIN:
            self.shrink_to(self.size // 2)
        elif 2 * self.size <= self._most and 2 * seconds <= self._longest and self._fits_double():
            self.size *= 2
        else:
            self.searching = False
