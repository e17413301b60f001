#include "libraries/cupti/call_ids.h"

#include <unordered_map>

#include "libraries/common/errors.h"

namespace margay::libraries::cupti {
namespace {

constexpr const char* kRuntimeCalls[] = {
    "INVALID",
#include "libraries/cupti/runtime_calls.inc"
};

constexpr const char* kDriverCalls[] = {
    "INVALID",
#include "libraries/cupti/driver_calls.inc"
};

using Ids = std::unordered_map<std::string_view, u32>;

/// A name that has had several forms stands for the latest. No name is in both APIs.
const Ids* listIds() {
  auto* ids = new Ids;
  for (u32 id = 0; const std::string_view name : kDriverCalls) (*ids)[name] = id++;
  for (u32 id = 0; const std::string_view name : kRuntimeCalls)
    (*ids)[name.substr(0, name.rfind("_v"))] = id++;
  // CUDA 13 dropped this suffix, and kept the id.
  (*ids)["cudaGetDeviceProperties_v2"] = ids->at("cudaGetDeviceProperties");
  return ids;
}

}  // namespace

std::span<const char* const> callNames(TracedApi api) {
  return api == TracedApi::Driver ? std::span<const char* const>(kDriverCalls) : kRuntimeCalls;
}

u32 idOfCall(std::string_view name) {
  static const Ids* const ids = listIds();
  const auto found = ids->find(name);
  return found != ids->end() ? found->second : 0;
}

void CallSet::set(TracedApi api, u32 id, bool member) {
  static_assert(std::size(kRuntimeCalls) <= kMostIds && std::size(kDriverCalls) <= kMostIds);
  require(id != 0 && id < callNames(api).size());
  members_[indexOf(api, id)] = member;
}

void CallSet::setAll(TracedApi api, bool member) {
  for (u32 id = 1; id < callNames(api).size(); ++id) set(api, id, member);
}

bool CallSet::any(TracedApi api) const {
  for (u32 id = 1; id < callNames(api).size(); ++id) {
    if (has(api, id)) return true;
  }
  return false;
}

}  // namespace margay::libraries::cupti
