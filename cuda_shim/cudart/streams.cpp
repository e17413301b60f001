// Streams and events that are created without flags.
#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {

void streamCreate(Device& device, StreamHandle* stream) {
  streamCreateWithFlags(device, stream, 0);
}
void eventCreate(Device& device, Handle* event) { eventCreateWithFlags(device, event, 0); }

}  // namespace margay::shim::cudart
