// The kernels and variables that a program's objects have registered, by their host addresses.
#pragma once

#include "cuda_shim/common/code/handles.h"

namespace margay::cudart {

bool isRegistered(const void* host);
/// Null if no kernel is registered at that address.
std::shared_ptr<runtime::DeviceKernel> findRegisteredKernel(Device& device, const void* host);
std::optional<NamedKernel> findRegistration(Device& device, const void* host);
/// Null if that kernel is not a registered one.
const void* hostFunctionOf(const runtime::Binary& binary, std::string_view name);
/// Throws Status::InvalidSymbol.
runtime::Symbol registeredSymbol(Device& device, const void* host);
/// Points the host's view of each `__managed__` variable at new storage, after a reset.
void rebindManagedVariables(Device& device);

}  // namespace margay::cudart
