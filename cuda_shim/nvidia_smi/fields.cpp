#include "cuda_shim/nvidia_smi/fields.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chrono>

#include "cuda_shim/common/abi.h"
#include "cuda_shim/nvml/inventory.h"
#include "runtime/memory/budget.h"

namespace margay::shim::smi {
namespace {

using runtime::Attribute;
using std::to_string;

template <Attribute kAttribute, int kDigits>
std::string inHex(const Gpu& gpu) {
  return fmt::format("0x{:0{}X}", gpu.device[kAttribute], kDigits);
}

template <Attribute kClock>
std::string clockRate(const Gpu& gpu) {
  return to_string(nvml::megahertzOf(gpu.device, kClock));
}

template <u32 kValue>
std::string constant(const Gpu& /*gpu*/) {
  return to_string(kValue);
}

std::string enabled(const Gpu& /*gpu*/) { return "Enabled"; }
std::string disabled(const Gpu& /*gpu*/) { return "Disabled"; }

std::string timestamp(const Gpu& /*gpu*/) {
  using namespace std::chrono;
  const auto now = system_clock::now();
  return fmt::format("{:%Y/%m/%d %H:%M:%S}.{:03}", fmt::localtime(system_clock::to_time_t(now)),
                     floor<milliseconds>(now.time_since_epoch()).count() % 1000);
}

std::string capability(const Gpu& gpu) {
  return fmt::format("{}.{}", gpu.device[Attribute::ComputeCapabilityMajor],
                     gpu.device[Attribute::ComputeCapabilityMinor]);
}

constexpr auto kGpuFields = std::to_array<Field>({
    {"timestamp", "", "", timestamp},
    {"driver_version", "", "", [](const Gpu&) { return std::string(nvml::kDriverRelease); }},
    {"count", "", "", [](const Gpu& gpu) { return to_string(gpu.count); }},
    {"index", "", "", [](const Gpu& gpu) { return to_string(gpu.index); }},
    {"name", "gpu_name", "", [](const Gpu& gpu) { return gpu.device.name(); }},
    {"uuid", "gpu_uuid", "", [](const Gpu& gpu) { return nvml::uuidOf(gpu.device); }},
    {"compute_cap", "", "", capability},
    {"pci.bus_id", "gpu_bus_id", "", [](const Gpu& gpu) { return nvml::busIdOf(gpu.device); }},
    {"pci.domain", "", "", inHex<Attribute::PciDomainId, 4>},
    {"pci.bus", "", "", inHex<Attribute::PciBusId, 2>},
    {"pci.device", "", "", inHex<Attribute::PciDeviceId, 2>},
    {"pci.device_id", "", "", inHex<Attribute::GpuPciDeviceId, 8>},
    {"pci.sub_device_id", "", "", inHex<Attribute::GpuPciSubsystemId, 8>},
    {"pcie.link.gen.current", "", "", constant<nvml::kPcieGeneration>},
    {"pcie.link.gen.max", "", "", constant<nvml::kPcieGeneration>},
    {"pcie.link.width.current", "", "", constant<nvml::kPcieWidth>},
    {"pcie.link.width.max", "", "", constant<nvml::kPcieWidth>},
    {"memory.total", "", "MiB", [](const Gpu& gpu) { return to_string(gpu.totalMib); }},
    {"memory.reserved", "", "MiB", constant<0>},
    {"memory.used", "", "MiB",
     [](const Gpu& gpu) { return to_string(gpu.totalMib - gpu.freeMib); }},
    {"memory.free", "", "MiB", [](const Gpu& gpu) { return to_string(gpu.freeMib); }},
    {"clocks.current.graphics", "clocks.gr", "MHz", clockRate<Attribute::ClockRate>},
    {"clocks.current.sm", "clocks.sm", "MHz", clockRate<Attribute::ClockRate>},
    {"clocks.current.memory", "clocks.mem", "MHz", clockRate<Attribute::MemoryClockRate>},
    {"clocks.max.graphics", "clocks.max.gr", "MHz", clockRate<Attribute::ClockRate>},
    {"clocks.max.sm", "", "MHz", clockRate<Attribute::ClockRate>},
    {"clocks.max.memory", "clocks.max.mem", "MHz", clockRate<Attribute::MemoryClockRate>},
    {"compute_mode", "", "", [](const Gpu&) { return std::string("Default"); }},
    {"persistence_mode", "", "", disabled},
    {"display_active", "", "", disabled},
    {"display_mode", "", "", disabled},
    {"mig.mode.current", "", "", disabled},
    {"mig.mode.pending", "", "", disabled},
    {"ecc.mode.current", "", "", enabled},
    {"ecc.mode.pending", "", "", enabled},
    // Scripts turn these into numbers. The devices of nvidia-smi's own process are always idle.
    {"utilization.gpu", "", "%", constant<0>},
    {"utilization.memory", "", "%", constant<0>},
    {"serial", "gpu_serial"},
    {"vbios_version"},
    {"pstate"},
    {"fan.speed", "", "%"},
    {"temperature.gpu"},
    {"temperature.memory"},
    {"power.draw", "", "W"},
    {"power.limit", "", "W"},
    {"power.max_limit", "", "W"},
    {"enforced.power.limit", "", "W"},
});

constexpr auto kProcessFields = std::to_array<Field>({
    {"timestamp"},
    {"gpu_name"},
    {"gpu_bus_id"},
    {"gpu_serial"},
    {"gpu_uuid"},
    {"pid"},
    {"process_name", "name"},
    {"used_gpu_memory", "used_memory", "MiB"},
});

}  // namespace

Gpu::Gpu(const runtime::Options& options, u32 index)
    : device(options, index),
      index(index),
      count(options.devices),
      totalMib(device.totalMemory() >> 20),
      freeMib(runtime::MemoryBudget::freeBytesAtStart(device.totalMemory()) >> 20) {}

std::span<const Field> gpuFields() { return kGpuFields; }
std::span<const Field> processFields() { return kProcessFields; }

std::string cudaVersion() {
  return fmt::format("{}.{}", kDriverVersion / 1000, kDriverVersion % 1000 / 10);
}

}  // namespace margay::shim::smi
