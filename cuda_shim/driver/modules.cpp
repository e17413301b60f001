// Modules: device code that is loaded in one context.
#include "cuda_shim/common/code/libraries.h"
#include "cuda_shim/driver/call.h"

namespace margay::driver {
namespace {

using cudart::moduleAt;

Handle load(Device& device, std::span<const std::byte> image, std::string name,
            cudart::JitOptions options) {
  const cudart::BinaryPtr binary = binaryOf(device, image, std::move(name), options);
  options.run([&] { device.load(binary); });
  return cudart::moduleHandle(binary, device, false);
}

}  // namespace

Status moduleLoad(Handle* module, const char* path) {
  return api([&](Device& device) {
    require(module != nullptr);
    const std::string bytes = cudart::readFile(path);
    *module = load(device, std::as_bytes(std::span(bytes)), path, {});
  });
}

Status moduleLoadData(Handle* module, const void* image) {
  return moduleLoadDataEx(module, image, 0, nullptr, nullptr);
}

Status moduleLoadDataEx(Handle* module, const void* image, u32 count, const JitOption* options,
                        void** values) {
  return api([&](Device& device) {
    require(module != nullptr);
    *module = load(device, cudart::imageAt(image), "<module>", {count, options, values});
  });
}

Status moduleUnload(Handle module) {
  return guarded([&] {
    const auto found = moduleAt(module);
    require(!found->ofLibrary, Status::NotPermitted);
    cudart::unload(found->owner, *found->binary);
  });
}

Status moduleGetFunction(const void** function, Handle module, const char* name) {
  return api([&](Device&) {
    require(function != nullptr && name != nullptr);
    const auto found = moduleAt(module);
    found->owner.load(found->binary)->kernel(name);
    *function = cudart::functionHandle({found->binary, name}, found->owner);
  });
}

Status moduleGetFunctionCount(u32* count, Handle module) {
  return api([&](Device&) {
    deref(count) = static_cast<u32>(moduleAt(module)->binary->kernelNames().size());
  });
}

Status moduleEnumerateFunctions(const void** functions, u32 room, Handle module) {
  return api([&](Device&) {
    require(functions != nullptr);
    const auto found = moduleAt(module);
    u32 count = 0;
    for (const std::string_view name : found->binary->kernelNames()) {
      if (count == room) break;
      functions[count++] = cudart::functionHandle({found->binary, std::string(name)}, found->owner);
    }
  });
}

Status moduleGetGlobal(void** pointer, size_t* size, Handle module, const char* name) {
  return api([&](Device&) {
    const auto found = moduleAt(module);
    cudart::findVariable(pointer, size, found->owner, found->binary, name, false);
  });
}

Status moduleGetLoadingMode(int* mode) {
  constexpr int kEager = 1, kLazy = 2;
  return guarded(
      [&] { deref(mode) = runtime::processSystem().options().eagerLoading ? kEager : kLazy; });
}

Status libraryGetModule(Handle* module, Handle library) {
  return api([&](Device& device) {
    const cudart::BinaryPtr binary = cudart::libraryAt(library);
    device.load(binary);
    deref(module) = cudart::moduleHandle(binary, device);
  });
}

}  // namespace margay::driver
