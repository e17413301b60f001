// What the machine needs from its host in order to run a grid.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>

#include "emulator/ir/op.h"

namespace margay::texture {
struct Object;
}

namespace margay::machine {

class Observer;
struct Shuffling;

/// A stretch of global memory, contiguous both for the device and in the host.
struct Region {
  DevicePtr base = 0;
  u64 size = 0;
  std::byte* host = nullptr;  ///< Congruent to `base` modulo 16, at least.
  bool writable = true;
  std::shared_ptr<const void> owner;  ///< Keeps `host` valid, should the memory be freed meanwhile.
};

/// The thread on whose behalf a service runs.
class Caller {
 public:
  virtual Dim3 threadId() const = 0;
  virtual Dim3 blockId() const = 0;
  /// Reads at a generic address, with any alignment. A bad address throws Fault.
  virtual void read(DevicePtr address, std::span<std::byte> into) = 0;
  /// Likewise.
  virtual void write(DevicePtr address, std::span<const std::byte> from) = 0;

 protected:
  ~Caller() = default;
};

/// The device around a running grid. Every worker calls it, concurrently.
class Environment {
 public:
  /// The region that holds a global address. Engines remember the answer until the launch ends, so
  /// the larger the regions, the fewer the calls.
  virtual std::optional<Region> findRegion(DevicePtr address) = 0;
  /// Runs a service for one thread. If it throws Fault, the machine adds the place.
  virtual u64 call(ir::Service service, std::span<const u64> arguments, Caller& caller) = 0;
  /// The texture or surface object behind a handle; null if there is none, or its memory has been
  /// freed. Engines remember this answer too.
  virtual std::shared_ptr<const texture::Object> findTexture(u64 /*handle*/) { return nullptr; }

 protected:
  ~Environment() = default;
};

/// Says when a launch has run for too long. Every worker calls it, concurrently.
class Watchdog {
 public:
  virtual bool expired() const = 0;

 protected:
  ~Watchdog() = default;
};

struct Launch {
  Dim3 grid, block;
  Dim3 cluster;  ///< Divides the grid.
  bool explicitCluster = false;
  u32 dynamicSharedBytes = 0;
  u32 stackLimit = 1024;  ///< cudaLimitStackSize.
  u32 smCount = 1;
  u32 warpsPerSm = 64;
  u64 gridId = 0;
  DevicePtr gridWorkspace = 0;
  std::array<std::span<const std::byte>, ir::kBankCount> banks;
  Environment* environment = nullptr;
  Observer* observer = nullptr;  ///< Compiled code reports only regions and services in full.
  /// Once this is set, running clusters return at their next loop or wait.
  const std::atomic<bool>* cancelled = nullptr;
  const Watchdog* watchdog = nullptr;    ///< Once it has expired, clusters throw Fault.
  const Shuffling* shuffling = nullptr;  ///< Null for the usual order.

  u64 clusterCount() const { return grid.volume() / cluster.volume(); }
  /// The id of the first block of the cluster with this number.
  Dim3 cornerOf(u64 number) const {
    const Dim3 count{grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z};
    const Dim3 id = number < count.x ? Dim3{static_cast<u32>(number), 0, 0} : count.at(number);
    return {id.x * cluster.x, id.y * cluster.y, id.z * cluster.z};
  }
};

}  // namespace margay::machine
