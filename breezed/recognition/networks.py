"""Runs the recogniser's two networks."""

import ctypes
from typing import Any

import numpy as np
import numpy.typing as npt
from PIL import Image

from breezed.recognition import files

Array = npt.NDArray[np.float32]
M_ARENA_MAX = -8


def share_one_heap() -> None:
    """By default glibc keeps a heap for each thread, which here adds 200 MB to the peak."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


class Network:
    def __init__(self, name: str, threads: int) -> None:
        import onnxruntime  # After `breezed.models`, which turns its telemetry off.

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Every input has another size, so memory that was kept for one would only pile up.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session: Any = onnxruntime.InferenceSession(files.checked(name), options)

    @property
    def about(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def run(self, picture: Image.Image) -> Array:
        """Its output for one RGB picture."""
        planes = np.asarray(picture).transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C")
        planes -= 127.5
        planes /= 127.5
        output: Array = self._session.run(None, {"x": planes})[0][0]
        return output
