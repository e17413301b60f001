// One device's access to another's memory.
#include "cuda_shim/common/call.h"

namespace margay::cudart {

// Every device can be every other's peer, but not its own.
Status deviceCanAccessPeer(int* can, int ordinal, int peer) {
  return query([&](Device&) { deref(can) = &deviceAt(ordinal) != &deviceAt(peer) ? 1 : 0; });
}

Status deviceEnablePeerAccess(int peer, u32 flags) {
  return api([&](Device& device) {
    require(flags == 0);
    device.enablePeerAccess(deviceAt(peer));
  });
}

Status deviceDisablePeerAccess(int peer) {
  return api([&](Device& device) { device.disablePeerAccess(deviceAt(peer)); });
}

Status deviceGetP2PAttribute(int* value, PeerAttribute attribute, int ordinal, int peer) {
  return query([&](Device&) {
    require(&deviceAt(ordinal) != &deviceAt(peer), Status::InvalidDevice);
    using enum PeerAttribute;
    require(attribute >= PerformanceRank && attribute <= OnlyPartialNativeAtomicSupported);
    deref(value) =
        attribute == PerformanceRank || attribute == OnlyPartialNativeAtomicSupported ? 0 : 1;
  });
}

}  // namespace margay::cudart
