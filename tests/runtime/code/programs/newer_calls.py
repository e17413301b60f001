"""Calls of runtimes newer than 13.0."""

import ctypes

runtime = ctypes.CDLL("libcudart.so.13")
seen: list[int] = []
record = ctypes.CFUNCTYPE(None, ctypes.c_size_t)(seen.append)
launch = runtime.cudaLaunchHostFunc_v2
print([launch(None, record, ctypes.c_void_p(10 + mode), mode) for mode in range(3)])
print(runtime.cudaDeviceSynchronize(), seen)
print(runtime.cudaMemGetLocationInfo(None, 0, 0, 0, None))
