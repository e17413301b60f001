#include "cuda_shim/nvidia_smi/table.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "cuda_shim/nvml/inventory.h"

namespace margay::shim::smi {
namespace {

using std::string_view;

void wideRule() { fmt::print("+{:-<89}+\n", ""); }
void wideRow(string_view text) { fmt::print("| {:<87} |\n", text); }
void rule() { fmt::print("+{0:-<41}+{0:-<24}+{0:-<22}+\n", ""); }

void row(string_view first, string_view second, string_view third) {
  fmt::print("| {:<39} | {:>22} | {:>20} |\n", first, second, third);
}

void printGpu(const Gpu& gpu) {
  row(fmt::format("{:>3}  {:<30}Off", gpu.index, gpu.device.name()),
      nvml::busIdOf(gpu.device) + " Off", "N/A");
  row(fmt::format("N/A{0:>6}{0:>6}{0:>16} /{0:>6}", "N/A"),
      fmt::format("{}MiB /{:>7}MiB", gpu.totalMib - gpu.freeMib, gpu.totalMib),
      fmt::format("0%{:>13}", "Default"));
  row("", "", "Disabled");
  rule();
}

}  // namespace

void printTable(std::span<const Gpu> gpus) {
  fmt::print("{:%a %b %e %H:%M:%S %Y}\n", fmt::localtime(std::time(nullptr)));
  wideRule();
  wideRow(fmt::format("NVIDIA-SMI {0:<22}Driver Version: {0:<15}CUDA Version: {1}",
                      nvml::kDriverRelease, cudaVersion()));
  rule();
  row(fmt::format("GPU  Name{:>30}", "Persistence-M"), fmt::format("Bus-Id{:>16}", "Disp.A"),
      "Volatile Uncorr. ECC");
  row(fmt::format("Fan  Temp   Perf{:>23}", "Pwr:Usage/Cap"), "Memory-Usage",
      "GPU-Util  Compute M.");
  row("", "", "MIG M.");
  fmt::print("|{0:=<41}+{0:=<24}+{0:=<22}|\n", "");
  for (const Gpu& gpu : gpus) printGpu(gpu);
  fmt::print("\n");
  wideRule();
  wideRow("Processes:");
  fmt::print("|{:=<89}|\n", "");
  wideRow(" No running processes found");
  wideRule();
}

}  // namespace margay::shim::smi
