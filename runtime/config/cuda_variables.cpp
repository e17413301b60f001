#include "runtime/config/cuda_variables.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "runtime/base/status.h"
#include "runtime/config/specification.h"

namespace margay::runtime {
namespace {

constexpr std::string_view kUuidPrefix = "GPU-";

/// Whatever follows the number is ignored.
std::optional<long> leadingNumber(const char* text) {
  if (text == nullptr) return std::nullopt;
  char* end = nullptr;
  const long number = std::strtol(text, &end, 10);
  return end != text ? std::optional(number) : std::nullopt;
}

std::optional<long> numberIn(const char* variable) { return leadingNumber(std::getenv(variable)); }

std::optional<u32> deviceByIndex(const std::string& entry, const Options& options) {
  const long index = leadingNumber(entry.c_str()).value_or(-1);
  return index >= 0 && index < options.devices ? std::optional<u32>(index) : std::nullopt;
}

/// Any start of a UUID will do that only one device has.
std::optional<u32> deviceByUuid(const std::string& entry, const Options& options) {
  if (!entry.starts_with(kUuidPrefix)) return std::nullopt;
  std::string digits = entry.substr(kUuidPrefix.size());
  std::erase(digits, '-');
  std::vector<u32> matches;
  for (u32 index = 0; !digits.empty() && index < options.devices; ++index) {
    const std::string uuid =
        fmt::format("{:02x}", fmt::join(Specification(options, index).uuid(), ""));
    if (strncasecmp(digits.c_str(), uuid.c_str(), std::min(digits.size(), uuid.size())) == 0)
      matches.push_back(index);
  }
  return matches.size() == 1 ? std::optional(matches[0]) : std::nullopt;
}

/// The first entry decides between indices and UUIDs, and the list ends at one that names no
/// device.
std::vector<u32> parseVisible(const std::string& list, const Options& options) {
  const auto find = list.starts_with(kUuidPrefix) ? deviceByUuid : deviceByIndex;
  std::vector<u32> devices;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::optional<u32> device = find(entry, options);
    if (!device) break;
    require(std::ranges::count(devices, *device) == 0, Status::InvalidDevice);
    devices.push_back(*device);
  }
  require(!devices.empty(), Status::NoDevice);
  return devices;
}

/// A program that runs with more rights than its caller has none.
std::filesystem::path pathIn(const char* variable) {
  const char* path = secure_getenv(variable);
  return path != nullptr ? path : "";
}

/// Under `sudo`, the variables may name folders in which their owner could not remove what is made.
bool isInOwnFolder(std::filesystem::path path) {
  struct stat status {};
  while (stat(path.c_str(), &status) != 0 && path.has_relative_path()) path = path.parent_path();
  return status.st_uid == geteuid() || (status.st_mode & S_ISVTX) != 0;
}

std::string cacheFolder() {
  // NVIDIA's driver and other users may have files in this one too.
  if (const std::filesystem::path given = pathIn("CUDA_CACHE_PATH"); !given.empty()) {
    std::error_code ignored;
    return std::filesystem::absolute(given / fmt::format("margay-{}", geteuid()), ignored);
  }
  std::filesystem::path caches = pathIn("XDG_CACHE_HOME");
  if (!caches.is_absolute()) caches = pathIn("HOME") / ".cache";
  return caches.is_absolute() && isInOwnFolder(caches) ? caches / "margay" : "";
}

CacheSettings cacheSettings() {
  CacheSettings settings;
  if (const auto bytes = numberIn("CUDA_CACHE_MAXSIZE"); bytes >= 0)
    settings.capacity = static_cast<u64>(*bytes);
  if (numberIn("CUDA_CACHE_DISABLE").value_or(0) == 0 && settings.capacity != 0)
    settings.folder = cacheFolder();
  return settings;
}

}  // namespace

CudaVariables CudaVariables::fromEnvironment(const Options& options) {
  using namespace std::string_view_literals;
  // The devices are all alike, so both orders are that of their buses.
  const char* order = std::getenv("CUDA_DEVICE_ORDER");
  require(order == nullptr || order == "FASTEST_FIRST"sv || order == "PCI_BUS_ID"sv,
          Status::InvalidDevice);

  CudaVariables variables;
  if (const char* list = std::getenv("CUDA_VISIBLE_DEVICES"))
    variables.visibleDevices = parseVisible(list, options);
  variables.launchBlocking = numberIn("CUDA_LAUNCH_BLOCKING") == 1;
  variables.waitsOnException = numberIn("CUDA_DEVICE_WAITS_ON_EXCEPTION") == 1;
  if (const auto use = numberIn("CUDA_GRAPHS_USE_NODE_PRIORITY"))
    variables.graphsUseNodePriority = *use != 0;
  if (const auto share = numberIn("CUDA_DEVICE_DEFAULT_PERSISTING_L2_CACHE_PERCENTAGE_LIMIT"))
    variables.persistingL2Percentage = static_cast<u32>(std::clamp(*share, 0L, 100L));
  variables.cache = cacheSettings();
  return variables;
}

}  // namespace margay::runtime
