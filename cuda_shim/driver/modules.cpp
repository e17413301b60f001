// Modules: device code that is loaded in one context.
#include "cuda_shim/common/code/libraries.h"
#include "cuda_shim/driver/api.h"

namespace margay::shim::driver {
namespace {

Handle load(Device& device, std::span<const std::byte> image, std::string name,
            JitOptions options) {
  const BinaryPtr binary = binaryOf(device, image, std::move(name), options);
  options.run([&] { device.load(binary); });
  return moduleHandle(binary, device, false);
}

}  // namespace

void moduleLoad(Device& device, Handle* module, const char* path) {
  require(module != nullptr);
  const std::string bytes = readFile(path);
  *module = load(device, std::as_bytes(std::span(bytes)), path, {});
}

void moduleLoadData(Device& device, Handle* module, const void* image) {
  moduleLoadDataEx(device, module, image, 0, nullptr, nullptr);
}

void moduleLoadDataEx(Device& device, Handle* module, const void* image, u32 count,
                      const JitOption* options, void** values) {
  require(module != nullptr);
  *module = load(device, imageAt(image), "<module>", {count, options, values});
}

void moduleUnload(Handle module) {
  const auto found = moduleAt(module);
  require(!found->ofLibrary, Status::NotPermitted);
  unload(found->owner, *found->binary);
}

void moduleGetFunction(Device&, const void** function, Handle module, const char* name) {
  require(function != nullptr && name != nullptr);
  const auto found = moduleAt(module);
  found->owner.load(found->binary)->kernel(name);
  *function = functionHandle({found->binary, name}, found->owner);
}

void moduleGetFunctionCount(Device&, u32* count, Handle module) {
  deref(count) = static_cast<u32>(moduleAt(module)->binary->kernelNames().size());
}

void moduleEnumerateFunctions(Device&, const void** functions, u32 room, Handle module) {
  require(functions != nullptr);
  const auto found = moduleAt(module);
  u32 count = 0;
  for (const std::string_view name : found->binary->kernelNames()) {
    if (count == room) break;
    functions[count++] = functionHandle({found->binary, std::string(name)}, found->owner);
  }
}

void moduleGetGlobal(Device&, void** pointer, size_t* size, Handle module, const char* name) {
  const auto found = moduleAt(module);
  findVariable(pointer, size, found->owner, found->binary, name, false);
}

void moduleGetLoadingMode(int* mode) {
  constexpr int kEager = 1, kLazy = 2;
  deref(mode) = runtime::processSystem().options().eagerLoading ? kEager : kLazy;
}

void libraryGetModule(Device& device, Handle* module, Handle library) {
  const BinaryPtr binary = libraryAt(library);
  device.load(binary);
  deref(module) = moduleHandle(binary, device);
}

}  // namespace margay::shim::driver
