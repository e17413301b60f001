// Device code that a program loads while it runs. Libraries outlive a reset of the device.
#include "cuda_shim/cudart/libraries.h"

#include <cstring>
#include <fstream>

#include "cuda_shim/cudart/registration.h"

namespace margay::cudart {
namespace {

using runtime::Binary;

struct LibraryKernel {
  std::shared_ptr<Binary> binary;
  std::string name;
  Handle library;
  Device* owner;
};

struct Library {
  std::shared_ptr<Binary> binary;
  std::map<std::string, Handle> kernels;
  Device* owner = nullptr;
};

struct Tables {
  runtime::HandleTable<const Library> libraries;
  runtime::HandleTable<const LibraryKernel> kernels;
};

/// Never destroyed, since programs unload libraries from their own destructors.
Tables& tables() {
  static Tables& instance = *new Tables;
  return instance;
}

const void* asPointer(Handle handle) { return pointerTo(static_cast<u64>(handle)); }

Handle load(Device& device, std::span<const std::byte> image, std::string name,
            Device* owner = nullptr) {
  device.services().output().flush();
  const Handle handle = runtime::newHandle();
  auto library = std::make_shared<Library>();
  library->owner = owner;
  library->binary = std::make_shared<Binary>(
      image, std::move(name), device.specification().architecture().number, device.isaChoice());
  for (const std::string& kernel : library->binary->module().kernels()) {
    library->kernels[kernel] = tables().kernels.add(
        std::make_shared<LibraryKernel>(LibraryKernel{library->binary, kernel, handle, owner}));
  }
  return tables().libraries.add(std::move(library), handle);
}

/// A module stays with its owner, whichever context asks about it.
template <class Loaded>
std::shared_ptr<runtime::LoadedModule> loadOn(Device& current, const Loaded& loaded) {
  return (loaded.owner != nullptr ? *loaded.owner : current).load(loaded.binary);
}

/// A GPU compiles all of a module's PTX as it loads it. For one kernel that costs nothing extra.
void checkOnlyKernel(Device& device, const Library& library) {
  const auto module = loadOn(device, library);
  try {
    if (library.kernels.size() == 1) module->kernel(library.kernels.begin()->first);
  } catch (const runtime::Error& error) {
    if (error.status() == Status::InvalidPtx) throw;
  }
}

void unload(Device& device, Handle library) {
  const auto removed = tables().libraries.remove(library);
  for (const auto& [name, kernel] : removed->kernels) tables().kernels.remove(kernel);
  device.services().output().flush();
  device.system().unload(*removed->binary);
}

Status getVariable(void** pointer, size_t* size, Handle library, const char* name, bool managed) {
  return api([&](Device& device) {
    require(name != nullptr && (pointer != nullptr || size != nullptr));
    const auto loaded = tables().libraries.at(library);
    require(!loaded->kernels.contains(name));
    const auto symbol = loadOn(device, *loaded)->findSymbol(name);
    if (!symbol || (managed && !symbol->managed)) throw runtime::Error(Status::SymbolNotFound);
    if (pointer != nullptr) *pointer = pointerTo(symbol->address);
    if (size != nullptr) *size = symbol->size;
  });
}

}  // namespace

std::shared_ptr<runtime::Kernel> kernelOf(Device& device, const void* kernel) {
  require(kernel != nullptr, Status::InvalidDeviceFunction);
  if (auto registered = findRegisteredKernel(device, kernel)) return registered;
  const auto loaded = tables().kernels.at(Handle{addressOf(kernel)});
  return loadOn(device, *loaded)->kernel(loaded->name);
}

Handle libraryOfKernel(const void* kernel) {
  if (isRegistered(kernel)) runtime::refuse("a module for the kernels that nvcc registers");
  return tables().kernels.at(Handle{addressOf(kernel)})->library;
}

std::span<const std::byte> imageAt(const void* image) {
  require(image != nullptr);
  const u32 magic = FatbinWrapper::kMagic;
  const bool wrapped = std::strncmp(static_cast<const char*>(image),
                                    reinterpret_cast<const char*>(&magic), sizeof magic) == 0;
  return Binary::measure(wrapped ? static_cast<const FatbinWrapper*>(image)->data : image);
}

std::string readFile(const char* path) {
  require(path != nullptr);
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), Status::FileNotFound);
  std::string bytes;
  std::array<char, 1 << 14> block{};
  while (file && bytes.size() <= Binary::kMaxBytes) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  require(!file.bad(), Status::FileNotFound);
  return bytes;
}

Handle loadModule(Device& owner, std::span<const std::byte> image, std::string name) {
  const Handle module = load(owner, image, std::move(name), &owner);
  try {
    checkOnlyKernel(owner, *tables().libraries.at(module));
  } catch (...) {
    unload(owner, module);
    throw;
  }
  return module;
}

void unloadModulesOf(Device& owner) {
  const auto isOwned = [&](const auto& loaded) { return loaded.owner == &owner; };
  tables().libraries.removeIf(isOwned);
  tables().kernels.removeIf(isOwned);
}

Device* ownerOfLibrary(Handle library) { return tables().libraries.at(library)->owner; }

Device* ownerOfKernel(const void* kernel) {
  const auto loaded = tables().kernels.find(Handle{addressOf(kernel)});
  return loaded ? loaded->owner : nullptr;
}

Status libraryLoadData(Handle* library, const void* image) {
  return api([&](Device& device) {
    require(library != nullptr);
    *library = load(device, imageAt(image), "<library>");
  });
}

Status libraryLoadFromFile(Handle* library, const char* path) {
  return api([&](Device& device) {
    require(library != nullptr);
    const std::string bytes = readFile(path);
    *library = load(device, std::as_bytes(std::span(bytes)), path);
  });
}

Status libraryUnload(Handle library) {
  return query([&](Device& device) { unload(device, library); });
}

Status libraryGetKernel(const void** kernel, Handle library, const char* name) {
  return api([&](Device&) {
    require(kernel != nullptr && name != nullptr);
    const auto loaded = tables().libraries.at(library);
    const auto found = loaded->kernels.find(name);
    require(found != loaded->kernels.end(), Status::SymbolNotFound);
    *kernel = asPointer(found->second);
  });
}

Status libraryGetKernelCount(u32* count, Handle library) {
  return api([&](Device&) {
    deref(count) = static_cast<u32>(tables().libraries.at(library)->kernels.size());
  });
}

Status libraryEnumerateKernels(const void** kernels, u32 room, Handle library) {
  return api([&](Device&) {
    require(kernels != nullptr);
    const auto loaded = tables().libraries.at(library);
    u32 count = 0;
    for (const auto& [name, kernel] : loaded->kernels) {
      if (count < room) kernels[count++] = asPointer(kernel);
    }
  });
}

Status libraryGetGlobal(void** pointer, size_t* size, Handle library, const char* name) {
  return getVariable(pointer, size, library, name, false);
}

Status libraryGetManaged(void** pointer, size_t* size, Handle library, const char* name) {
  return getVariable(pointer, size, library, name, true);
}

}  // namespace margay::cudart
