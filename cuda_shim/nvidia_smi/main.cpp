// The nvidia-smi that `margay run` puts on PATH, for scripts that look for a GPU with it.
#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "cuda_shim/nvidia_smi/table.h"
#include "cuda_shim/nvml/inventory.h"
#include "emulator/base/text.h"

namespace margay::shim::smi {
namespace {

/// NVIDIA's statuses, which scripts test.
enum Status : u8 { Done = 0, BadArgument = 2, NotFound = 6, NoDriver = 9 };

constexpr const char* kHelp =
    R"(Margay's nvidia-smi describes the emulated GPUs. With no option it prints a table.

  -L, --list-gpus              List the GPUs, with their UUIDs
  --query-gpu=FIELD,...        Print these properties of each GPU
  --query-compute-apps=FIELD,...
                               Print the heading of the list of processes, which is empty
  --format=csv[,noheader][,nounits]
  -i, --id=GPU,...             Describe only these GPUs, named by index, UUID or PCI bus id
  --help-query-gpu             List the fields
  --version                    Print the versions of the driver and of CUDA
)";

struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& message, Status status = BadArgument)
      : std::runtime_error(message), status(status) {}

  Status status;
};

enum Flag : u8 {
  Table,
  QueryGpu,
  QueryApps,
  Format,
  Fields,
  Version,
  List = 'L',
  Help = 'h',
  Id = 'i'
};

struct Request {
  Flag action = Table;
  std::string fields;
  std::optional<std::string> ids;
  bool header = true, units = true;
};

std::vector<std::string> itemsOf(const std::string& list) {
  const std::vector<std::string_view> items = split(list, ',');
  return {items.begin(), items.end()};
}

[[noreturn]] void refuseArgument(std::string_view argument) {
  throw Refusal(fmt::format("{:?} is not supported; see nvidia-smi --help", argument));
}

void takeFormat(const std::string& list, Request& request) {
  for (const std::string& word : itemsOf(list)) {
    if (!isAnyOf(word, {"csv", "noheader", "nounits"})) refuseArgument("--format=" + word);
    request.header &= word != "noheader";
    request.units &= word != "nounits";
  }
}

Request parse(int argc, char** argv) {
  constexpr auto kOptions = std::to_array<option>({
      {"list-gpus", no_argument, nullptr, List},
      {"query-gpu", required_argument, nullptr, QueryGpu},
      {"query-compute-apps", required_argument, nullptr, QueryApps},
      {"format", required_argument, nullptr, Format},
      {"id", required_argument, nullptr, Id},
      {"help", no_argument, nullptr, Help},
      {"help-query-gpu", no_argument, nullptr, Fields},
      {"version", no_argument, nullptr, Version},
      {},
  });
  Request request;
  for (int flag = 0, at = optind;
       (flag = getopt_long(argc, argv, "+:Lhi:", kOptions.data(), nullptr)) != -1; at = optind) {
    if (flag == ':') throw Refusal(fmt::format("{:?} needs a value", std::string_view(argv[at])));
    if (flag == '?') refuseArgument(argv[at]);
    if (flag == Format) {
      takeFormat(optarg, request);
    } else if (flag == Id) {
      request.ids = optarg;
    } else {
      if (request.action != Table) throw Refusal("it takes one query at a time");
      request.action = static_cast<Flag>(flag);
      if (optarg != nullptr) request.fields = optarg;
    }
  }
  if (optind < argc) refuseArgument(argv[optind]);
  return request;
}

/// As in NVML, CUDA_VISIBLE_DEVICES hides none.
std::vector<Gpu> chooseGpus(const std::optional<std::string>& ids) {
  const auto options = runtime::Options::fromEnvironment();
  std::vector<Gpu> all, chosen;
  for (u32 index = 0; index < options.devices; ++index) all.emplace_back(options, index);
  if (!ids) return all;
  for (const std::string& id : itemsOf(*ids)) {
    const auto found = std::ranges::find_if(all, [&](const Gpu& gpu) {
      return id == std::to_string(gpu.index) || nvml::hasUuid(gpu.device, id) ||
             nvml::hasBusId(gpu.device, id.c_str());
    });
    if (found == all.end()) throw Refusal(fmt::format("there is no GPU {:?}", id), NotFound);
    chosen.push_back(*found);
  }
  if (chosen.empty()) throw Refusal("--id names no GPU");
  return chosen;
}

void query(const Request& request, std::span<const Field> known, std::span<const Gpu> gpus) {
  std::vector<Field> fields;
  for (const std::string& name : itemsOf(request.fields)) {
    const auto found = std::ranges::find_if(known, [&](const Field& field) {
      return field.name == name || (field.alias == name && !name.empty());
    });
    if (found == known.end())
      throw Refusal(fmt::format("the field {:?} is not supported; see --help-query-gpu", name));
    fields.push_back(*found);
  }
  if (fields.empty()) throw Refusal("the query names no field");
  const auto printLine = [&](auto cellOf) {
    std::vector<std::string> cells(fields.size());
    std::ranges::transform(fields, cells.begin(), cellOf);
    fmt::print("{}\n", fmt::join(cells, ", "));
  };
  if (request.header) {
    printLine([](const Field& field) {
      return field.unit.empty() ? std::string(field.name)
                                : fmt::format("{} [{}]", field.name, field.unit);
    });
  }
  for (const Gpu& gpu : gpus) {
    printLine([&](const Field& field) -> std::string {
      if (field.value == nullptr) return "[N/A]";
      if (!request.units || field.unit.empty()) return field.value(gpu);
      return fmt::format("{} {}", field.value(gpu), field.unit);
    });
  }
}

void run(const Request& request) {
  const std::vector<Gpu> gpus = chooseGpus(request.ids);
  switch (request.action) {
    case QueryGpu: return query(request, gpuFields(), gpus);
    case QueryApps: return query(request, processFields(), {});
    case Help: return fmt::print("{}", kHelp);
    case Version:
      return fmt::print("{0:<20}: {3}\n{1:<20}: {3}\n{2:<20}: {4}\n", "NVIDIA-SMI version",
                        "DRIVER version", "CUDA Version", nvml::kDriverRelease, cudaVersion());
    case Fields:
      for (const Field& field : gpuFields())
        fmt::print("{}{}{}\n", field.name, field.alias.empty() ? "" : " or ", field.alias);
      return;
    case List:
      for (const Gpu& gpu : gpus)
        fmt::print("GPU {}: {} (UUID: {})\n", gpu.index, gpu.device.name(),
                   nvml::uuidOf(gpu.device));
      return;
    default: return printTable(gpus);
  }
}

}  // namespace
}  // namespace margay::shim::smi

int main(int argc, char** argv) {
  using namespace margay::shim::smi;
  try {
    run(parse(argc, argv));
    return Done;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "margay: nvidia-smi: %s\n", error.what());
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    return refusal != nullptr ? refusal->status : NoDriver;
  }
}
