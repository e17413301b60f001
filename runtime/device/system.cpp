#include "runtime/device/system.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "jit/compiler.h"
#include "runtime/graph/graphs.h"
#include "runtime/host/resources.h"
#include "runtime/kernel/perf_map.h"
#include "runtime/kernel/toolchain.h"

namespace margay::runtime {
namespace {

/// How long an exiting process waits for cancelled kernels to stop.
constexpr std::chrono::seconds kExitPatience{5};

/// Replaces the defaults that depend on the host.
Options resolve(Options options) {
  if (options.threads == 0) options.threads = std::min(availableCpus(), Options::kMaxThreads);
  if (options.memory == 0) options.memory = hostMemoryLimit();
  if (options.seed) {
    // The order of tasks and the choice of an engine would otherwise depend on the machine.
    options.threads = 1;
    if (options.engine == Engine::Auto) options.engine = Engine::Interp;
  }
  if (!jit::available()) {
    if (options.engine == Engine::Jit)
      report("the JIT cannot run on this CPU: interpreting instead");
    options.engine = Engine::Interp;
  }
  return options;
}

CudaVariables resolve(CudaVariables variables, const Options& options) {
  if (std::vector<u32>& devices = variables.visibleDevices; devices.empty()) {
    devices.resize(options.devices);
    std::iota(devices.begin(), devices.end(), 0);
  }
  return variables;
}

}  // namespace

System::System(const Options& options, HangHandler onHang, CudaVariables variables, Plugin* plugin)
    : options_(resolve(options)),
      variables_(resolve(std::move(variables), options)),
      onHang_(onHang),
      plugin_(plugin),
      space_(options_.memory, plugin),
      budget_(space_, options_.memory),
      toolchain_(std::make_unique<Toolchain>(options_, variables_.cache)),
      pools_(*this),
      graphs_(std::make_unique<Graphs>(callbacks_)),
      captures_(*graphs_),
      workers_(options_.threads, options_.seed) {
  if (options_.perfMap) openPerfMap();
  for (u32 ordinal = 0; ordinal < deviceCount(); ++ordinal)
    devices_.push_back(std::make_unique<Device>(*this, ordinal));
}

System::~System() {
  exiting_ = true;
  for (Device* context : contexts()) context->stickyError().raise(Status::CudartUnloading);
  for (Device* context : contexts()) context->drain();
  // Graphs hand their user objects to the callback thread, and modules share memory.
  graphExecs_.clear();
  graphs_.reset();
  for (Device* context : contexts()) context->unloadAll();
}

Device& System::device(int ordinal) const {
  require(ordinal >= 0 && static_cast<u32>(ordinal) < deviceCount(), Status::InvalidDevice);
  return *devices_[static_cast<size_t>(ordinal)];
}

std::optional<u32> System::ordinalOf(u32 index) const {
  const std::vector<u32>& devices = variables_.visibleDevices;
  const auto found = std::ranges::find(devices, index);
  return found != devices.end() ? std::optional<u32>(found - devices.begin()) : std::nullopt;
}

Device& System::createContext(int ordinal) {
  const u32 checked = device(ordinal).ordinal();
  device(ordinal).checkAvailable(Api::Driver);
  const std::lock_guard lock(contextsMutex_);
  const auto spare = std::ranges::find(spareContexts_, checked, &Device::ordinal);
  if (spare == spareContexts_.end())
    return *contexts_.emplace_back(std::make_unique<Device>(*this, checked));
  Device& context = **spare;
  spareContexts_.erase(spare);
  return context;
}

void System::destroyContext(Device& context) {
  context.reset();
  const std::lock_guard lock(contextsMutex_);
  spareContexts_.push_back(&context);
}

std::vector<Device*> System::contexts() const {
  std::vector<Device*> all;
  const std::lock_guard lock(contextsMutex_);
  for (const auto* list : {&devices_, &contexts_}) {
    for (const auto& context : *list) all.push_back(context.get());
  }
  return all;
}

Device& System::contextOf(const Memory& memory) const {
  const std::vector<Device*> all = contexts();
  return **std::ranges::find_if(all,
                                [&](Device* context) { return &context->memory() == &memory; });
}

void System::stopHung(Device& device, const std::string& message) const {
  // Once the error is raised, other work ends, and a thread that waited for that may exit.
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (device.stickyError().cancelled()) return;
  if (!message.empty()) report(message);
  if (options_.timeout && onHang_ != nullptr) onHang_(device);
  device.stickyError().raise(Status::LaunchTimeout);
}

void System::unload(const Binary& binary) {
  for (Device* context : contexts()) context->unload(binary);
}

void System::shutDown() {
  PrintfBuffer::Hold::forGood();
  for (Device* context : contexts()) {
    // A plugin is to see every kernel, even one that the program does not wait for.
    if (plugin_ != nullptr) context->drain();
    // An idle device stays usable, for the destructors that have yet to run.
    if (!std::ranges::all_of(context->timeline().pending(), &QueuedWork::finished))
      context->stickyError().raise(Status::CudartUnloading);
  }
  exiting_ = true;
  workers_.waitUntilIdle(kExitPatience);
  if (plugin_ != nullptr) plugin_->programEnds();
  if (options_.stats) toolchain_->statistics.print();
}

}  // namespace margay::runtime
