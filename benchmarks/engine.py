"""The built-in model's engine beside llama.cpp: one model, one prompt, two threads.

Ours has a byte a weight. The peer has Q4_K_M, which is what its users run.

python -m benchmarks.engine MODEL_FOLDER PEER_PYTHON

PEER_PYTHON has `gguf`, `safetensors`, `ml_dtypes`, and a `llama-cpp-python` that was built for this
processor, with CMAKE_ARGS=-DGGML_NATIVE=ON. Each engine runs in a process of its own. Linux only.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

THREADS, WINDOW, RUNS = 2, 4096, 3
PROMPT = list(range(1000, 1512))  # What the tokens are does not change the work.
WRITTEN = 48
Read = Callable[[Sequence[int]], object]


def prepare_ours(source: str) -> None:
    from breezed.models.builtin.prepare import prepare

    prepare(source, lambda text: None)


def prepare_peer(source: str) -> None:
    import llama_cpp

    from benchmarks.to_gguf import write

    whole = gguf_of(source).with_suffix(".f16")
    if not gguf_of(source).exists():
        write(Path(source), whole)
        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M
        llama_cpp.llama_model_quantize(bytes(whole), bytes(gguf_of(source)), options)
        whole.unlink()


def gguf_of(source: str) -> Path:
    return Path(source, "q4_k_m.gguf")


def load_ours(source: str) -> Read:
    from breezed.models.builtin.network import Network
    from breezed.models.builtin.prepare import prepare

    network = Network(prepare(source, print).folder, THREADS)
    return lambda tokens: list(network.reading([*network.tokens, *tokens]))


def load_peer(source: str) -> Read:
    from llama_cpp import Llama

    threads = {"n_threads": THREADS, "n_threads_batch": THREADS}
    peer = Llama(str(gguf_of(source)), n_ctx=WINDOW, flash_attn=True, verbose=False, **threads)
    read: Read = peer.eval
    return read


def measure(step: str, source: str) -> dict[str, float]:
    began = time.perf_counter()
    read = globals()[step](source)
    figures = {"seconds": time.perf_counter() - began}
    if read:
        began = time.perf_counter()
        read(PROMPT)
        figures["prompt tokens/s"] = len(PROMPT) / (time.perf_counter() - began)
        began = time.perf_counter()
        for token in PROMPT[:WRITTEN]:
            read([token])
        figures["written tokens/s"] = WRITTEN / (time.perf_counter() - began)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        figures["GB while running"] = pages * resource.getpagesize() / 1e9
    return figures | {"peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def apart(python: str, step: str, source: str) -> dict[str, float]:
    command = [python, "-m", "benchmarks.engine", "--step", step, source]
    ran = subprocess.run(command, capture_output=True, check=True)
    return dict(json.loads(ran.stdout.splitlines()[-1]))


def main(source: str, peer_python: str) -> None:
    source, pythons = os.path.abspath(source), {"ours": sys.executable, "peer": peer_python}
    for name, python in pythons.items():
        print(f"preparing {name}, unless that was done:", apart(python, f"prepare_{name}", source))
    runs = [
        [apart(python, f"load_{name}", source) for name, python in pythons.items()]
        for _ in range(RUNS)
    ]
    print(f"{'':20}{'breezed':>10}{'llama.cpp':>10}{'ratio':>7}")
    for row in runs[0][0]:
        ours, peer = (median(run[side][row] for run in runs) for side in (0, 1))
        print(f"{row.replace('seconds', 'load, s'):20}{ours:10.2f}{peer:10.2f}{ours / peer:7.2f}")


if __name__ == "__main__":
    if sys.argv[1] == "--step":
        print(json.dumps(measure(*sys.argv[2:])))
    else:
        main(*sys.argv[1:])
