"""NVML finds the two devices that the driver API has, and a child can still use them."""

import os
import uuid
from ctypes import CDLL, byref, c_int, c_uint64, c_void_p, create_string_buffer

UNINITIALIZED, INVALID_ARGUMENT, INSUFFICIENT_SIZE = 1, 2, 7
nvml, cuda = CDLL("libnvidia-ml.so.1"), CDLL("libcuda.so.1")
number, device, found = c_int(), c_void_p(), c_void_p()
text, other = create_string_buffer(96), create_string_buffer(96)

assert nvml.nvmlDeviceGetCount_v2(byref(number)) == UNINITIALIZED
assert nvml.nvmlInit_v2() == 0
assert nvml.nvmlDeviceGetCount_v2(byref(number)) == 0 and number.value == 2
assert nvml.nvmlDeviceGetHandleByIndex_v2(2, byref(device)) == INVALID_ARGUMENT
assert nvml.nvmlDeviceGetHandleByIndex_v2(1, byref(device)) == 0
assert nvml.nvmlDeviceGetName(device, text, 3) == INSUFFICIENT_SIZE
assert nvml.nvmlDeviceGetName(device, None, 96) == INVALID_ARGUMENT
if os.fork() == 0:
    os._exit(cuda.cuInit(0))
assert os.wait()[1] == 0

assert cuda.cuInit(0) == 0
assert nvml.nvmlDeviceGetName(device, text, 96) == cuda.cuDeviceGetName(other, 96, 1) == 0
assert text.value == other.value == b"Margay sm_90"
assert nvml.nvmlDeviceGetUUID(device, text, 96) == cuda.cuDeviceGetUuid_v2(other, 1) == 0
assert text.value.decode() == f"GPU-{uuid.UUID(bytes=other.raw[:16])}"
assert nvml.nvmlDeviceGetHandleByUUID(text, byref(found)) == 0 and found.value == device.value
assert cuda.cuDeviceGetPCIBusId(text, 96, 0) == 0
assert nvml.nvmlDeviceGetHandleByPciBusId_v2(text, byref(found)) == 0
assert nvml.nvmlDeviceGetIndex(found, byref(number)) == 0 and number.value == 0

before, memory = (c_uint64 * 3)(), (c_uint64 * 3)()
assert nvml.nvmlDeviceGetMemoryInfo(device, before) == 0
number.value, process = 0, (c_uint64 * 3)()
assert nvml.nvmlDeviceGetComputeRunningProcesses(device, byref(number), None) == number.value == 0
assert cuda.cuCtxCreate_v2(byref(found), 0, 1) == cuda.cuMemAlloc_v2(byref(found), 8 << 20) == 0
assert nvml.nvmlDeviceGetMemoryInfo(device, memory) == 0
assert memory[2] == memory[0] - memory[1] == before[2] + (8 << 20)
assert nvml.nvmlDeviceGetComputeRunningProcesses(device, byref(number), None) == INSUFFICIENT_SIZE
assert nvml.nvmlDeviceGetComputeRunningProcesses_v3(device, byref(number), process) == 0
assert (number.value, process[0] & 0xFFFFFFFF, process[1]) == (1, os.getpid(), 8 << 20)

HOPPER, MEMORY_CLOCK, NOT_SUPPORTED = 9, 2, 3
assert nvml.nvmlDeviceGetArchitecture(device, byref(number)) == 0 and number.value == HOPPER
assert nvml.nvmlDeviceGetClockInfo(device, MEMORY_CLOCK, byref(number)) == 0
assert number.value == 2619
assert nvml.nvmlDeviceGetNvLinkState(device, 0, byref(number)) == NOT_SUPPORTED
fabric = (c_int * 10)(0x02000024, *[7] * 9)
assert nvml.nvmlDeviceGetGpuFabricInfoV(device, fabric) == 0 and fabric[1:] == [0] * 8 + [7]
assert (nvml.nvmlShutdown(), nvml.nvmlShutdown()) == (0, UNINITIALIZED)
print("checked")
