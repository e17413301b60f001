// What the libraries of both APIs and the driver's modules share.
#pragma once

#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/jit_options.h"

namespace margay::shim {

/// The bytes of an image that a program points to, and those of a file.
std::span<const std::byte> imageAt(const void* image);
std::string readFile(const char* path);

/// Code that a program loads while it runs. The image must last until the binary is first read.
BinaryPtr binaryOf(Device& device, std::span<const std::byte> image, std::string name,
                   const JitOptions& options);
/// While what this returns is kept, loading the cubin at that address runs the PTX that it came
/// from. Both must last as long.
std::shared_ptr<void> rememberSource(std::string_view cubin, std::string_view ptx);
void unload(Device& device, const runtime::Binary& binary);

void findVariable(void** pointer, size_t* size, Device& device, const BinaryPtr& binary,
                  const char* name, bool managed);

}  // namespace margay::shim
