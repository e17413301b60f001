// The handles of device code. A library and its kernels belong to the process, and outlast a reset.
// A module and its functions are that code in one context, and go with the context.
//
// The handle of a kernel that nvcc registered is the address of its host function. A handle that is
// unknown, stale or of another kind throws Status::InvalidResourceHandle.
#pragma once

#include "cuda_shim/common/call.h"

namespace margay::shim {

using BinaryPtr = std::shared_ptr<runtime::Binary>;

struct NamedKernel {
  BinaryPtr binary;
  std::string name;
};

struct ContextModule {
  BinaryPtr binary;
  Device& owner;
  bool ofLibrary;  ///< If so, it cannot be unloaded by itself.
};

struct Function : NamedKernel {
  Device& owner;
  Handle module;
};

// Each of these gives the same handle every time.
Handle libraryHandle(const BinaryPtr& binary);
const void* kernelHandle(const BinaryPtr& binary, const std::string& name);
Handle moduleHandle(const BinaryPtr& binary, Device& owner, bool ofLibrary = true);
const void* functionHandle(const NamedKernel& kernel, Device& owner);

BinaryPtr libraryAt(Handle library);
std::shared_ptr<const ContextModule> moduleAt(Handle module);
std::shared_ptr<const Function> functionAt(const void* function);
/// Null for a kernel, or anything else.
Device* ownerOfFunction(const void* function);

/// These two take a kernel or a function. The second also throws if it cannot be lowered.
NamedKernel nameOfKernel(Device& current, const void* handle);
std::shared_ptr<runtime::DeviceKernel> kernelOf(Device& current, const void* handle);

void forgetHandlesOf(const runtime::Binary& binary);
void forgetModulesOf(Device& owner);

}  // namespace margay::shim
