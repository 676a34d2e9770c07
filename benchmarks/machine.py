"""The processor, and the instruction sets that it is measured with."""

import platform
from pathlib import Path

from llvmlite import binding

# Holds numba, numpy and OpenBLAS to what most laptops have.
_AVX2_ALONE = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
}


def instruction_sets():
    """The environment variables that select each, the narrowest first."""
    if platform.machine() in ("arm64", "aarch64"):
        return {"NEON": {}}
    features = binding.get_host_cpu_features()
    if features.get("avx512f"):
        return {"AVX2": _AVX2_ALONE, "AVX-512": {}}
    return {"AVX2" if features.get("avx2") else platform.machine(): {}}


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.split(": ")[1] for line in lines if "model name" in line), platform.machine())
