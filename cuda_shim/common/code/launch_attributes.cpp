// The attributes of kernels and of streams.
#include "cuda_shim/common/code/launch_attributes.h"

#include <algorithm>
#include <bit>

#include "cuda_shim/common/code/api.h"

namespace margay::shim {
namespace {

using enum LaunchAttributeId;
using runtime::Hints;

/// These tune caches and schedulers that are not emulated.
constexpr std::array kKernelHints{AccessPolicyWindow,         ClusterSchedulingPolicyPreference,
                                  MemSyncDomainMap,           MemSyncDomain,
                                  PreferredClusterDimension,  PreferredSharedMemoryCarveout,
                                  NvlinkUtilCentricScheduling};
constexpr std::array kStreamHints{AccessPolicyWindow, SynchronizationPolicy, MemSyncDomainMap,
                                  MemSyncDomain, NvlinkUtilCentricScheduling};

constexpr int kPersisting = 2;
constexpr int kUnsetSyncPolicy = -1;
constexpr int kLastSyncPolicy = 4;
constexpr u64 kMaxWindowBytes = u64{128} << 20;

void checkValue(const LaunchAttribute& attribute) {
  if (attribute.id == AccessPolicyWindow) {
    const auto& window = attribute.val.accessPolicyWindow;
    require(window.num_bytes <= kMaxWindowBytes && window.hitRatio >= 0 && window.hitRatio <= 1 &&
            window.hitProp >= 0 && window.hitProp <= kPersisting && window.missProp >= 0 &&
            window.missProp < kPersisting);
  } else if (attribute.id == SynchronizationPolicy) {
    require(attribute.val.syncPolicy >= 1 && attribute.val.syncPolicy <= kLastSyncPolicy);
  }
}

void setHint(Hints& hints, std::span<const LaunchAttributeId> known,
             const LaunchAttribute& attribute) {
  require(std::ranges::count(known, attribute.id) != 0);
  checkValue(attribute);
  hints[static_cast<int>(attribute.id)] = std::bit_cast<Hints::mapped_type>(attribute.val);
}

LaunchAttributeValue hintOf(const Hints& hints, std::span<const LaunchAttributeId> known,
                            LaunchAttributeId id) {
  require(std::ranges::count(known, id) != 0);
  if (const auto found = hints.find(static_cast<int>(id)); found != hints.end())
    return std::bit_cast<LaunchAttributeValue>(found->second);
  LaunchAttributeValue value{};
  if (id == SynchronizationPolicy) value.syncPolicy = kUnsetSyncPolicy;
  if (id == MemSyncDomainMap) value.pad[1] = std::byte{1};
  return value;
}

}  // namespace

void setAttribute(runtime::LaunchConfig& config, const LaunchAttribute& attribute) {
  const LaunchAttributeValue& value = attribute.val;
  switch (attribute.id) {
    case Ignore: return;
    case Cooperative: config.cooperative = value.cooperative != 0; return;
    case Priority: config.priority = runtime::Stream::clampPriority(value.priority); return;
    case ProgrammaticStreamSerialization:
      config.mayOverlap = value.programmaticStreamSerializationAllowed != 0;
      return;
    case ClusterDimension: {
      const auto [x, y, z] = value.clusterDim;
      config.cluster = (x | y | z) != 0 ? std::optional(Dim3{x, y, z}) : std::nullopt;
      return;
    }
    case DeviceUpdatableKernelNode:
      if (value.deviceUpdatable != 0) runtime::refuse("a kernel node that the device can update");
      return;
    default: setHint(config.hints, kKernelHints, attribute);
  }
}

LaunchAttributeValue attributeOf(const runtime::LaunchConfig& config, LaunchAttributeId id) {
  LaunchAttributeValue value{};
  const Dim3 cluster = config.cluster.value_or(Dim3{0, 0, 0});
  switch (id) {
    case Cooperative: value.cooperative = config.cooperative ? 1 : 0; break;
    case Priority: value.priority = config.priority.value_or(0); break;
    case ClusterDimension: value.clusterDim = {cluster.x, cluster.y, cluster.z}; break;
    case DeviceUpdatableKernelNode: break;
    default: return hintOf(config.hints, kKernelHints, id);
  }
  return value;
}

std::vector<std::byte> packArguments(const runtime::DeviceKernel& kernel, void** arguments,
                                     void** extra) {
  if (extra == nullptr || *extra == nullptr) return runtime::packParameters(kernel, arguments);
  require(arguments == nullptr);
  const std::byte* buffer = nullptr;
  size_t size = 0;
  for (; *extra != nullptr; extra += 2) {
    if (ExtraKey{addressOf(extra[0])} == ExtraKey::Buffer) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(ExtraKey{addressOf(extra[0])} == ExtraKey::BufferSize);
      size = deref(static_cast<const size_t*>(extra[1]));
    }
  }
  require(size <= kernel.traits().parameterBytes, Status::LaunchOutOfResources);
  return runtime::packParameters(kernel, arrayOf(buffer, size));
}

void streamGetAttribute(Device& device, StreamHandle stream, LaunchAttributeId id,
                        LaunchAttributeValue* value) {
  const DeviceStream found = streamOf(device, stream);
  if (id == Priority) {
    deref(value).priority = found.stream.priority;
  } else {
    deref(value) = hintOf(device.system().streams().hints(found), kStreamHints, id);
  }
}

void streamSetAttribute(Device& device, StreamHandle stream, LaunchAttributeId id,
                        const LaunchAttributeValue* value) {
  runtime::Streams& streams = device.system().streams();
  const DeviceStream found = streamOf(device, stream);
  if (id == Priority) return streams.setPriority(asHandle(stream), deref(value).priority);
  Hints change;
  setHint(change, kStreamHints, {id, deref(value)});
  streams.setHints(found, change);
}

void streamCopyAttributes(Device& device, StreamHandle to, StreamHandle from) {
  runtime::Streams& streams = device.system().streams();
  const DeviceStream target = streamOf(device, to), source = streamOf(device, from);
  require(&target.device == &source.device);
  const Hints given = streams.hints(source);
  Hints all;
  for (const LaunchAttributeId id : kStreamHints)
    all[static_cast<int>(id)] = std::bit_cast<Hints::mapped_type>(hintOf(given, kStreamHints, id));
  streams.setHints(target, all);
  streams.setPriority(asHandle(to), source.stream.priority);
}

}  // namespace margay::shim
