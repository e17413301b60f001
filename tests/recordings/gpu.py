"""Runs a kernel on a real GPU, through the driver API."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

from tests.recordings.recording import Failure, Recorder

CU_JIT_INPUT_PTX = 1


class Gpu:
    def __init__(self, recorder: Recorder) -> None:
        recorder.use_gpu()
        self.driver = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self.driver, name)(*arguments):
            raise Failure(f"{name} failed with error {error}")

    def assemble(self, ptx: bytes) -> bytes:
        link, cubin, size = c_void_p(), c_void_p(), c_size_t()
        self.call("cuLinkCreate_v2", 0, None, None, byref(link))
        length = c_size_t(len(ptx) + 1)
        self.call("cuLinkAddData_v2", link, CU_JIT_INPUT_PTX, ptx, length, b"", 0, None, None)
        self.call("cuLinkComplete", link, byref(cubin), byref(size))
        return ctypes.string_at(cubin, size.value)

    def run(self, code: bytes, data: bytes, threads: int, blocks: int = 1) -> bytes:
        """What the kernel `probe` of this PTX or cubin leaves in a buffer that held `data`."""
        module, kernel, memory = c_void_p(), c_void_p(), c_void_p()
        size, result = c_size_t(len(data)), ctypes.create_string_buffer(len(data))
        self.call("cuModuleLoadData", byref(module), code)
        self.call("cuModuleGetFunction", byref(kernel), module, b"probe")
        self.call("cuMemAlloc_v2", byref(memory), size)
        self.call("cuMemcpyHtoD_v2", memory, data, size)
        arguments = (c_void_p * 1)(ctypes.addressof(memory))
        self.call("cuLaunchKernel", kernel, blocks, 1, 1, threads, 1, 1, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", result, memory, size)
        self.call("cuMemFree_v2", memory)
        self.call("cuModuleUnload", module)
        return result.raw
