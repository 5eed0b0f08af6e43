"""Each worker's share of the machine."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median_low

from pytest_glossobench.errors import InputError, Problem

WorkerShare = tuple[int, int]
"""This worker's index, and the number of workers."""


def portion(total: int, share: WorkerShare) -> int:
    """This worker's part of a total. The parts add up to it exactly."""
    index, count = share
    return total // count + (index % count < total % count)


def cpu_threads(share: WorkerShare) -> int | None:
    """This worker's threads; None leaves a lone worker with its library's default."""
    chosen = os.environ.get("MB_CPU_THREADS", "").strip()
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise InputError(Problem(f"MB_CPU_THREADS is {chosen!r}", "Set it to a number from 1 up"))
    if not chosen and share[1] == 1:
        return None
    return max(1, portion(int(chosen) if chosen else usable_cores(), share))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_spinning_if_busy(threads: int | None) -> None:
    """Threads that spin while they wait are fastest on free cores, and far slower on shared ones.

    OpenMP reads the choice once, so call this before the library loads.
    """
    if "OMP_WAIT_POLICY" in os.environ:
        return
    if _other_running_tasks() + (threads or usable_cores()) > (os.cpu_count() or 1):
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"


def _other_running_tasks() -> int:
    """The median over a tenth of a second, where Linux tells; the load average lags too far."""
    samples = []
    try:
        for _ in range(11):
            samples.append(int(Path("/proc/loadavg").read_text().split()[3].split("/")[0]) - 1)
            time.sleep(0.01)
    except (OSError, ValueError, IndexError):
        return 0
    return median_low(samples)


def claim_devices(worker_index: int, worker_count: int) -> None:
    """Give this process one GPU and its share of the cores. Call it before torch loads."""
    if worker_count == 1:
        return
    if gpus := _visible_gpus():
        os.environ["CUDA_VISIBLE_DEVICES"] = gpus[worker_index % len(gpus)]
    threads = str(cpu_threads((worker_index, worker_count)))
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(name, threads)


def _visible_gpus() -> list[str]:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is None and (tool := shutil.which("nvidia-smi")):
        command = [tool, "--query-gpu=uuid", "--format=csv,noheader"]
        try:
            listed = subprocess.check_output(command, text=True, timeout=20)
        except (OSError, subprocess.SubprocessError):
            return []
    return (listed or "").replace(",", " ").split()
