// Linking device code.
#include "cuda_shim/common/code/libraries.h"
#include "cuda_shim/driver/api.h"
#include "runtime/code/linker.h"

namespace margay::shim::driver {
namespace {

struct Link {
  JitOptions options;
  runtime::Linker linker;
  std::mutex mutex;
  std::optional<runtime::Linker::Result> result;
  std::shared_ptr<void> remembered;
};

/// Never destroyed, like the libraries.
runtime::HandleTable<Link>& links() {
  static auto& instance = *new runtime::HandleTable<Link>;
  return instance;
}

void addInput(Handle handle, JitInput kind, std::string bytes, const std::string& name,
              const JitOptions& own) {
  const auto link = links().at(handle);
  const std::lock_guard lock(link->mutex);
  require(!own.target && !own.hasFallbackStrategy);
  ptx::TuningOptions tuning = link->options.tuning;
  if (own.tuning.maxThreads) tuning.maxThreads = own.tuning.maxThreads;
  if (own.tuning.maxRegisters) tuning.maxRegisters = own.tuning.maxRegisters;
  tuning.overridesDirectives |= own.tuning.overridesDirectives;
  link->options.run([&] {
    require(kind >= JitInput::Cubin && kind <= JitInput::Nvvm && !link->result);
    if (kind == JitInput::Nvvm) runtime::refuse("linking NVVM IR");
    if (kind == JitInput::Cubin || kind == JitInput::Fatbin)
      link->linker.requireRelocatable(bytes, name);
    link->linker.add(std::move(bytes), name, tuning);
  });
}

}  // namespace

void linkCreate(Device& device, u32 count, const JitOption* options, void** values, Handle* link) {
  const JitOptions given(count, options, values);
  require(link != nullptr && !given.hasFallbackStrategy);
  runtime::LoadOptions load = device.loadOptions();
  if (given.target) load.architecture = given.target->architecture;
  *link = links().add(std::shared_ptr<Link>(new Link{given, runtime::Linker(load)}));
}

void linkAddData(Handle link, JitInput kind, const char* bytes, size_t size, const char* name,
                 u32 count, const JitOption* options, void** values) {
  require(bytes != nullptr && size != 0 && size <= runtime::Binary::kMaxBytes);
  addInput(link, kind, {bytes, size}, name != nullptr ? name : "<input>", {count, options, values});
}

void linkAddFile(Handle link, JitInput kind, const char* path, u32 count, const JitOption* options,
                 void** values) {
  std::string bytes = readFile(path);
  addInput(link, kind, std::move(bytes), path, {count, options, values});
}

void linkComplete(Handle handle, void** image, size_t* size) {
  const auto link = links().at(handle);
  const std::lock_guard lock(link->mutex);
  require(!link->result, Status::InvalidResourceHandle);
  link->options.run([&] {
    auto& [linked, source] = link->result.emplace(link->linker.link());
    if (!source.empty()) link->remembered = rememberSource(linked, source);
    if (image != nullptr) *image = linked.data();
    if (size != nullptr) *size = linked.size();
  });
}

void linkDestroy(Handle link) { links().remove(link); }

}  // namespace margay::shim::driver
