"""Runs every case on a real GPU, and prints each one's name and the CRC-32 of its buffer.

python3 tests/emulator/ptx/tensor/record.py > tests/emulator/ptx/tensor/hopper.txt
"""

import ctypes
import zlib
from ctypes import byref, c_size_t, c_void_p

from tests.emulator.ptx.tensor.case import Case
from tests.emulator.ptx.tensor.cases import all_cases


class Gpu:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self.driver, name)(*arguments):
            raise RuntimeError(f"{name} failed with error {error}")

    def run(self, case: Case) -> bytes:
        module, kernel, memory = c_void_p(), c_void_p(), c_void_p()
        size, result = c_size_t(len(case.data)), ctypes.create_string_buffer(len(case.data))
        self.call("cuModuleLoadData", byref(module), case.ptx.encode())
        self.call("cuModuleGetFunction", byref(kernel), module, b"probe")
        self.call("cuMemAlloc_v2", byref(memory), size)
        self.call("cuMemcpyHtoD_v2", memory, case.data, size)
        arguments = (c_void_p * 1)(ctypes.addressof(memory))
        shape = case.blocks, 1, 1, case.threads, 1, 1
        self.call("cuLaunchKernel", kernel, *shape, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", result, memory, size)
        self.call("cuMemFree_v2", memory)
        self.call("cuModuleUnload", module)
        return result.raw


def main() -> None:
    gpu = Gpu()
    for case in all_cases():
        print(f"{case.name} {zlib.crc32(gpu.run(case)):08x}")


if __name__ == "__main__":
    main()
