// Registration runs before any constructor, Margay's and libstdc++'s included. So it only links
// malloc'ed records into lists; the first call that needs them builds an index.
#include "cuda_shim/common/code/registration.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "cuda_shim/common/code/handles.h"
#include "runtime/code/device_link.h"
#include "runtime/host/isolation.h"

namespace margay::shim {

using runtime::Binary;

namespace {

enum class EntityKind : u8 { Kernel, Variable, ManagedVariable };

struct Entity {
  EntityKind kind;
  /// For a managed variable, the address of the pointer through which the host sees it.
  const void* host;
  const char* name;
  Registration* owner;
  Entity* next;
};

}  // namespace

struct Registration {
  const FatbinWrapper* wrapper;
  Registration* next;
  Entity* entities;
  const Entity* firstIndexed;       ///< New entities go in front of it.
  std::shared_ptr<Binary>* binary;  ///< Made at first use.
  bool managedBound;
};

namespace {

/// Objects that share a template or an inline function each register it, at one address.
using Index = std::unordered_multimap<const void*, const Entity*>;

constinit std::mutex mutex;
constinit Registration* registrations = nullptr;
constinit Index* byAddress = nullptr;
constinit bool indexIsStale = true;

template <class T>
T* allocateRecord(const T& value) {
  void* storage = std::malloc(sizeof(T));
  if (storage == nullptr) {
    std::fputs("margay: out of memory while registering device code\n", stderr);
    std::abort();
  }
  return new (storage) T(value);
}

void addEntity(Registration* owner, EntityKind kind, const void* host, const char* name) {
  if (owner == nullptr) return;
  const std::lock_guard lock(mutex);
  owner->entities = allocateRecord(Entity{kind, host, name, owner, owner->entities});
  indexIsStale = true;
}

const Entity* findEntity(const void* host) {
  if (indexIsStale) {
    if (byAddress == nullptr) byAddress = new Index;
    for (Registration* owner = registrations; owner != nullptr; owner = owner->next) {
      for (const Entity* e = owner->entities; e != owner->firstIndexed; e = e->next) {
        byAddress->emplace(e->host, e);
      }
      owner->firstIndexed = owner->entities;
    }
    indexIsStale = false;
  }
  const auto found = byAddress->find(host);
  return found != byAddress->end() ? found->second : nullptr;
}

void removeFromIndex(const Registration& owner) {
  for (const Entity* entity = owner.firstIndexed; entity != nullptr; entity = entity->next) {
    auto entry = byAddress->equal_range(entity->host).first;
    while (entry->second != entity) ++entry;
    byAddress->erase(entry);
  }
}

const Registration* registrationOf(const Binary& binary) {
  const Registration* owner = registrations;
  while (owner != nullptr && (owner->binary == nullptr || owner->binary->get() != &binary))
    owner = owner->next;
  return owner;
}

std::string objectHolding(const void* address) {
  Dl_info info{};
  const bool named =
      dladdr(address, &info) != 0 && info.dli_fname != nullptr && *info.dli_fname != 0;
  return named ? info.dli_fname : program_invocation_name;
}

std::shared_ptr<Binary> readBinary(Device& device, const FatbinWrapper& wrapper) {
  const std::string name = objectHolding(&wrapper);
  try {
    if (wrapper.magic != FatbinWrapper::kMagic) {
      throw CodeError(CodeError::Kind::BadImage, "its fatbin's wrapper has the wrong magic number");
    }
    const std::span<const std::byte> whole = Binary::measure(wrapper.data);
    if (wrapper.version != FatbinWrapper::kLinkedVersion)
      return std::make_shared<Binary>(whole, name, device.loadOptions());
    std::vector<std::span<const std::byte>> parts;
    for (const auto* part = wrapper.prelinked; part != nullptr && *part != nullptr; ++part)
      parts.push_back(Binary::measure(*part));
    return runtime::readDeviceLink(whole, parts, name, device.loadOptions());
  } catch (const CodeError& error) {
    throw runtime::Error(runtime::report(error, "the device code of " + name));
  }
}

/// An entity with the code that may define it, copied so that it can be used without the lock.
struct Definition {
  EntityKind kind;
  const char* name;
  std::shared_ptr<Binary> binary;

  std::shared_ptr<runtime::DeviceKernel> kernel(Device& device) const {
    return device.load(binary)->kernel(name);
  }

  std::optional<runtime::Symbol> symbol(Device& device) const {
    return device.load(binary)->findSymbol(name);
  }
};

/// `lock` is let go meanwhile, as naming an object takes the loader's lock, which a thread in
/// `dlopen` holds while it registers.
Definition define(Device& device, const Entity& entity, std::unique_lock<std::mutex>& lock) {
  Registration& owner = *entity.owner;
  if (owner.binary == nullptr) {
    lock.unlock();
    std::shared_ptr<Binary> binary = readBinary(device, *owner.wrapper);
    lock.lock();
    if (owner.binary == nullptr) owner.binary = new std::shared_ptr(std::move(binary));
  }
  return {entity.kind, entity.name, *owner.binary};
}

std::optional<Definition> findDefinition(Device& device, const void* host) {
  std::unique_lock lock(mutex);
  const Entity* entity = findEntity(host);
  return entity != nullptr ? std::optional(define(device, *entity, lock)) : std::nullopt;
}

void bind(Device& device, Registration& owner, std::unique_lock<std::mutex>& lock) {
  for (const Entity* entity = owner.entities; entity != nullptr; entity = entity->next) {
    if (entity->kind != EntityKind::ManagedVariable) continue;
    const auto symbol = define(device, *entity, lock).symbol(device);
    if (!symbol) throw runtime::Error(Status::InvalidSymbol);
    *static_cast<void**>(const_cast<void*>(entity->host)) = pointerTo(symbol->address);
  }
  owner.managedBound = true;
}

}  // namespace

Registration* registerFatBinary(const FatbinWrapper* wrapper) noexcept {
  if (runtime::forkedAfterStart()) return nullptr;
  const std::lock_guard lock(mutex);
  return registrations = allocateRecord(Registration{.wrapper = wrapper, .next = registrations});
}

void registerFatBinaryEnd(Registration*) noexcept {}

void registerFunction(Registration* registration, const void* host, const char*,
                      const char* name) noexcept {
  addEntity(registration, EntityKind::Kernel, host, name);
}

void registerVar(Registration* registration, const void* host, const char*,
                 const char* name) noexcept {
  addEntity(registration, EntityKind::Variable, host, name);
}

void registerManagedVar(Registration* registration, void** host, const char*,
                        const char* name) noexcept {
  addEntity(registration, EntityKind::ManagedVariable, host, name);
}

void unregisterFatBinary(Registration* registration) noexcept {
  if (registration == nullptr || runtime::forkedAfterStart()) return;
  const runtime::Isolation isolation;
  const std::lock_guard lock(mutex);
  Registration** link = &registrations;
  while (*link != nullptr && *link != registration) link = &(*link)->next;
  if (*link == nullptr) return;
  *link = registration->next;
  removeFromIndex(*registration);
  if (registration->binary != nullptr) {
    forgetHandlesOf(**registration->binary);
    runtime::startedSystem()->unload(**registration->binary);
    delete registration->binary;
  }
  while (Entity* entity = registration->entities) {
    registration->entities = entity->next;
    std::free(entity);
  }
  std::free(registration);
}

void bindManagedVariables(Device& device, Registration& registration) {
  std::unique_lock lock(mutex);
  if (!registration.managedBound) bind(device, registration, lock);
}

void rebindManagedVariables(Device& device) {
  std::unique_lock lock(mutex);
  for (Registration* owner = registrations; owner != nullptr; owner = owner->next) {
    if (owner->managedBound) bind(device, *owner, lock);
  }
}

bool isRegistered(const void* host) {
  const std::lock_guard lock(mutex);
  return findEntity(host) != nullptr;
}

bool isRegisteredCode(const Binary& binary) {
  const std::lock_guard lock(mutex);
  return registrationOf(binary) != nullptr;
}

std::shared_ptr<runtime::DeviceKernel> findRegisteredKernel(Device& device, const void* host) {
  const std::optional<Definition> definition = findDefinition(device, host);
  if (!definition || definition->kind != EntityKind::Kernel) return nullptr;
  return definition->kernel(device);
}

std::optional<NamedKernel> findRegistration(Device& device, const void* host) {
  const std::optional<Definition> definition = findDefinition(device, host);
  if (!definition || definition->kind != EntityKind::Kernel) return std::nullopt;
  return NamedKernel{definition->binary, definition->name};
}

const void* hostFunctionOf(const Binary& binary, std::string_view name) {
  const std::lock_guard lock(mutex);
  const Registration* owner = registrationOf(binary);
  if (owner == nullptr) return nullptr;
  for (const Entity* entity = owner->entities; entity != nullptr; entity = entity->next) {
    if (entity->kind == EntityKind::Kernel && entity->name == name) return entity->host;
  }
  return nullptr;
}

runtime::Symbol registeredSymbol(Device& device, const void* host) {
  if (const std::optional<Definition> definition = findDefinition(device, host)) {
    if (const auto symbol = definition->symbol(device)) return *symbol;
  }
  // Naming a managed variable gives the address of its storage.
  const auto storage = device.memory().findAllocation(addressOf(host));
  if (storage && storage->internal && storage->kind == runtime::MemoryKind::Managed &&
      storage->base == addressOf(host)) {
    return {storage->base, storage->size, true};
  }
  throw runtime::Error(Status::InvalidSymbol);
}

}  // namespace margay::shim
