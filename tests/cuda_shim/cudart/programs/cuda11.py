"""The calls whose arguments CUDA 11.8 lays out differently, on a kernel that the driver loaded."""

from ctypes import CDLL, CFUNCTYPE, byref, c_int, c_uint64, c_void_p

PTX = b".version 7.8 .target sm_75 .address_size 64 .entry k() .maxntid 96, 1, 1 { ret; }"
runtime, cuda = CDLL("libcudart.so.11.0"), CDLL("libcuda.so.1")
number = c_int()
module, kernel, graph, executable, node, function = (c_void_p() for _ in range(6))

assert runtime.cudaRuntimeGetVersion(byref(number)) == 0 and number.value == 11080
assert runtime.cudaFree(None) == cuda.cuModuleLoadData(byref(module), PTX) == 0
assert cuda.cuModuleGetFunction(byref(kernel), module, b"k") == 0

attributes = (c_int * 15)(*[-7] * 15)
assert runtime.cudaFuncGetAttributes(attributes, kernel) == 0
assert (attributes[6], attributes[12], attributes[14]) == (96, -1, -7)

node.value, number.value = 1, -1
assert runtime.cudaGraphCreate(byref(graph), 0) == 0
assert runtime.cudaGraphInstantiate(byref(executable), graph, byref(node), None, 0) == 0
assert runtime.cudaGraphExecUpdate(executable, graph, byref(node), byref(number)) == 0
assert (node.value, number.value) == (None, 0)

assert runtime.cudaGetDriverEntryPoint(b"cuDeviceGetCount", byref(function), c_uint64(0)) == 0
assert CFUNCTYPE(c_int, c_void_p)(function.value or 0)(byref(number)) == 0 and number.value == 2
print("checked")
