#include "libraries/nccl/interface.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>

#include "emulator/base/text.h"
#include "libraries/nccl/errors.h"

namespace margay::libraries::nccl {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return trim(value != nullptr ? value : "");
}

/// The list has prefixes of names. A `^` before it excludes them, and a `=` makes them whole names.
bool isChosen(std::string_view name, std::string_view list) {
  const bool excludes = take(list, "^"), exact = take(list, "=");
  return excludes != std::ranges::any_of(split(list, ','), [&](std::string_view item) {
           return exact ? name == item : !item.empty() && name.starts_with(item);
         });
}

/// Nothing if it is of another family, or is valid only on its own link.
std::optional<std::string> addressOf(const ifaddrs& interface, int family) {
  if (interface.ifa_addr == nullptr || interface.ifa_addr->sa_family != family) return std::nullopt;
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (family == AF_INET) {
    const in_addr& address = reinterpret_cast<const sockaddr_in*>(interface.ifa_addr)->sin_addr;
    return inet_ntop(family, &address, text.data(), text.size());
  }
  const in6_addr& address = reinterpret_cast<const sockaddr_in6*>(interface.ifa_addr)->sin6_addr;
  if (IN6_IS_ADDR_LINKLOCAL(&address)) return std::nullopt;
  return fmt::format("[{}]", inet_ntop(family, &address, text.data(), text.size()));
}

}  // namespace

std::string chooseHostAddress() {
  if (!variable("NCCL_COMM_ID").empty())
    throw Breakdown(Result::InvalidUsage, "NCCL_COMM_ID is not supported; pass the unique id on");
  const std::string_view list = variable("NCCL_SOCKET_IFNAME");
  if (list.empty()) return std::string(kLoopback);
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0)
    throw Breakdown(Result::SystemError,
                    fmt::format("cannot list the interfaces: {}", std::strerror(errno)));
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owned(first, freeifaddrs);
  const std::string_view wanted = variable("NCCL_SOCKET_FAMILY");
  // A list that excludes some is meant to reach other hosts, so the loopback comes last.
  for (const bool loopback : {false, true}) {
    for (const auto& [family, name] : {std::pair{AF_INET, "AF_INET"}, {AF_INET6, "AF_INET6"}}) {
      for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
        const unsigned flags = each->ifa_flags;
        if ((flags & IFF_UP) == 0 || ((flags & IFF_LOOPBACK) != 0) != loopback) continue;
        if (!isChosen(each->ifa_name, list) || (!wanted.empty() && wanted != name)) continue;
        if (std::optional<std::string> address = addressOf(*each, family)) return *address;
      }
    }
  }
  throw Breakdown(
      Result::InvalidUsage,
      fmt::format("NCCL_SOCKET_IFNAME={:?} names no interface that is up and has an address",
                  list));
}

}  // namespace margay::libraries::nccl
