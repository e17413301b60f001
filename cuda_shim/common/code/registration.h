// The kernels and variables that a program's objects have registered, by their host addresses.
#pragma once

#include "cuda_shim/common/code/abi.h"
#include "cuda_shim/common/code/handles.h"

namespace margay::shim {

struct Registration;

// What nvcc's constructors call, with further arguments that say nothing that the code does not.
Registration* registerFatBinary(const FatbinWrapper* wrapper) noexcept;
void registerFatBinaryEnd(Registration* registration) noexcept;
void unregisterFatBinary(Registration* registration) noexcept;
void registerFunction(Registration* registration, const void* host, const char*,
                      const char* name) noexcept;
void registerVar(Registration* registration, const void* host, const char*,
                 const char* name) noexcept;
void registerManagedVar(Registration* registration, void** host, const char*,
                        const char* name) noexcept;

bool isRegistered(const void* host);
bool isRegisteredCode(const runtime::Binary& binary);
/// Null if no kernel is registered at that address.
std::shared_ptr<runtime::DeviceKernel> findRegisteredKernel(Device& device, const void* host);
std::optional<NamedKernel> findRegistration(Device& device, const void* host);
/// Null if that kernel is not a registered one.
const void* hostFunctionOf(const runtime::Binary& binary, std::string_view name);
/// Throws Status::InvalidSymbol.
runtime::Symbol registeredSymbol(Device& device, const void* host);
/// Points the host's view of each `__managed__` variable at its storage, if that is not yet done.
void bindManagedVariables(Device& device, Registration& registration);
/// Does it again after a reset, for all that were bound.
void rebindManagedVariables(Device& device);

}  // namespace margay::shim
