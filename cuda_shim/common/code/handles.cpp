#include "cuda_shim/common/code/handles.h"

#include "cuda_shim/common/code/registration.h"

namespace margay::shim {
namespace {

using runtime::Binary;
using runtime::HandleTable;
using ByName = std::unordered_map<std::string, Handle>;

/// The handles that have been given out for one binary.
struct Issued {
  struct InContext {
    Handle module = Handle::Null;
    ByName functions;
  };

  Handle library = Handle::Null;
  ByName kernels;
  std::map<Device*, InContext> contexts;
};

struct Tables {
  std::mutex mutex;  ///< For `issued`.
  std::unordered_map<const Binary*, Issued> issued;
  HandleTable<Binary> libraries;
  HandleTable<const NamedKernel> kernels;
  HandleTable<const ContextModule> modules;
  HandleTable<const Function> functions;

  Issued::InContext& moduleOf(const BinaryPtr& binary, Device& owner, bool ofLibrary) {
    Issued::InContext& found = issued[binary.get()].contexts[&owner];
    if (found.module == Handle::Null)
      found.module =
          modules.add(std::make_shared<ContextModule>(ContextModule{binary, owner, ofLibrary}));
    return found;
  }

  void remove(const Issued::InContext& context) {
    for (const auto& [name, function] : context.functions) functions.remove(function);
    modules.remove(context.module);
  }
};

/// Never destroyed, since programs unload libraries from their own destructors.
Tables& tables() {
  static Tables& instance = *new Tables;
  return instance;
}

const void* asPointer(Handle handle) { return pointerTo(static_cast<u64>(handle)); }
Handle asHandle(const void* pointer) { return Handle{addressOf(pointer)}; }

}  // namespace

Handle libraryHandle(const BinaryPtr& binary) {
  const std::lock_guard lock(tables().mutex);
  Handle& handle = tables().issued[binary.get()].library;
  if (handle == Handle::Null) handle = tables().libraries.add(binary);
  return handle;
}

const void* kernelHandle(const BinaryPtr& binary, const std::string& name) {
  if (const void* host = hostFunctionOf(*binary, name)) return host;
  const std::lock_guard lock(tables().mutex);
  Handle& handle = tables().issued[binary.get()].kernels[name];
  if (handle == Handle::Null)
    handle = tables().kernels.add(std::make_shared<NamedKernel>(NamedKernel{binary, name}));
  return asPointer(handle);
}

Handle moduleHandle(const BinaryPtr& binary, Device& owner, bool ofLibrary) {
  const std::lock_guard lock(tables().mutex);
  return tables().moduleOf(binary, owner, ofLibrary).module;
}

const void* functionHandle(const NamedKernel& kernel, Device& owner) {
  const std::lock_guard lock(tables().mutex);
  Issued::InContext& context = tables().moduleOf(kernel.binary, owner, true);
  Handle& handle = context.functions[kernel.name];
  if (handle == Handle::Null)
    handle =
        tables().functions.add(std::make_shared<Function>(Function{kernel, owner, context.module}));
  return asPointer(handle);
}

BinaryPtr libraryAt(Handle library) { return tables().libraries.at(library); }

std::shared_ptr<const ContextModule> moduleAt(Handle module) { return tables().modules.at(module); }

std::shared_ptr<const Function> functionAt(const void* function) {
  return tables().functions.at(asHandle(function));
}

Device* ownerOfFunction(const void* function) {
  const auto found = tables().functions.find(asHandle(function));
  return found ? &found->owner : nullptr;
}

NamedKernel nameOfKernel(Device& current, const void* handle) {
  require(handle != nullptr, Status::InvalidDeviceFunction);
  if (std::optional<NamedKernel> registered = findRegistration(current, handle))
    return *std::move(registered);
  if (const auto function = tables().functions.find(asHandle(handle)))
    return {function->binary, function->name};
  return *tables().kernels.at(asHandle(handle));
}

// It is on the path of every launch, and so copies no name.
std::shared_ptr<runtime::DeviceKernel> kernelOf(Device& current, const void* handle) {
  require(handle != nullptr, Status::InvalidDeviceFunction);
  if (auto registered = findRegisteredKernel(current, handle)) return registered;
  if (const auto function = tables().functions.find(asHandle(handle)))
    return function->owner.load(function->binary)->kernel(function->name);
  const auto kernel = tables().kernels.at(asHandle(handle));
  return current.load(kernel->binary)->kernel(kernel->name);
}

void forgetHandlesOf(const Binary& binary) {
  const std::lock_guard lock(tables().mutex);
  const auto node = tables().issued.extract(&binary);
  if (node.empty()) return;
  const Issued& issued = node.mapped();
  for (const auto& [owner, context] : issued.contexts) tables().remove(context);
  for (const auto& [name, kernel] : issued.kernels) tables().kernels.remove(kernel);
  if (issued.library != Handle::Null) tables().libraries.remove(issued.library);
}

void forgetModulesOf(Device& owner) {
  const std::lock_guard lock(tables().mutex);
  for (auto entry = tables().issued.begin(); entry != tables().issued.end();) {
    Issued& issued = entry->second;
    if (const auto node = issued.contexts.extract(&owner)) tables().remove(node.mapped());
    const bool unused =
        issued.library == Handle::Null && issued.kernels.empty() && issued.contexts.empty();
    entry = unused ? tables().issued.erase(entry) : std::next(entry);
  }
}

}  // namespace margay::shim
