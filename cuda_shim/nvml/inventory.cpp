#include "cuda_shim/nvml/inventory.h"

#include <fmt/format.h>
#include <strings.h>

namespace margay::shim::nvml {

using runtime::Attribute;
using runtime::Specification;

std::string uuidOf(const Specification& device) {
  const std::string hex = fmt::format("{:02x}", fmt::join(device.uuid(), ""));
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                     hex.substr(16, 4), hex.substr(20));
}

std::string busIdOf(const Specification& device, int domainDigits) {
  return fmt::format("{:0{}X}:{:02X}:{:02X}.0", device[Attribute::PciDomainId], domainDigits,
                     device[Attribute::PciBusId], device[Attribute::PciDeviceId]);
}

bool hasUuid(const Specification& device, std::string_view uuid) {
  const std::string known = uuidOf(device);
  return known == uuid || known.substr(known.find('-') + 1) == uuid;
}

bool hasBusId(const Specification& device, const char* id) {
  return strcasecmp(id, busIdOf(device, 4).c_str()) == 0 ||
         strcasecmp(id, busIdOf(device).c_str()) == 0;
}

}  // namespace margay::shim::nvml
