// The kernels and variables that a program names by their host addresses.
#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {

// nvcc calls this before the host first touches a managed variable.
char initModule(Registration* registration) noexcept {
  const Status status = guard<Api>([&] {
    Device& device = runtime::currentDevice();
    bindManagedVariables(device, deref(registration));
  });
  return status == Status::Success ? 1 : 0;
}

void funcGetAttributes(Device& device, FuncAttributes* attributes, const void* kernel) {
  const auto found = kernelOf(device, kernel);
  const KernelAttributes a = attributesOf(device, *found, found->settings());
  const auto [width, height, depth] = a.requiredCluster;
  deref(attributes) = {a.sharedBytes,
                       a.constantBytes,
                       a.localBytes,
                       a.maxThreadsPerBlock,
                       a.registers,
                       a.ptxVersion,
                       a.binaryVersion,
                       a.cachesInL1,
                       a.maxDynamicSharedBytes,
                       a.sharedCarveout,
                       a.needsCluster,
                       width,
                       height,
                       depth,
                       a.clusterPolicy,
                       a.largeClustersAllowed};
}

// A registered kernel's handle is its host function. nvcc asks once and keeps the answer, so this
// does not depend on the device's state.
void getKernel(const void** handle, const void* kernel) {
  require(!runtime::forkedAfterStart(), Status::InitializationError);
  require(isRegistered(kernel), Status::InvalidDeviceFunction);
  deref(handle) = kernel;
}

void funcSetAttribute(Device& device, const void* kernel, FuncAttribute attribute, int value) {
  require(ownerOfFunction(kernel) == nullptr, Status::InvalidResourceHandle);
  shim::funcSetAttribute(device, kernel, attribute, value);
}

void kernelSetAttributeForDevice(Device&, const void* kernel, FuncAttribute attribute, int value,
                                 int ordinal) {
  shim::funcSetAttribute(deviceAt(ordinal), kernel, attribute, value);
}

void getSymbolAddress(Device& device, void** pointer, const void* symbol) {
  deref(pointer) = pointerTo(registeredSymbol(device, symbol).address);
}

void getSymbolSize(Device& device, size_t* size, const void* symbol) {
  deref(size) = registeredSymbol(device, symbol).size;
}

}  // namespace margay::shim::cudart
