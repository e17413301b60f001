// Writes jumps over functions in memory.
#pragma once

#include "finders/loaded_object.h"

namespace margay::shim {

struct Jump {
  const u8* from = nullptr;
  const void* to = nullptr;
};

/// Writes all the jumps, or none and returns false. They must begin functions in one code segment
/// of the object, near which no other thread is running. Sorts them.
bool writeJumps(const finders::LoadedObject& object, std::span<Jump> jumps);

/// Whether this jump is in place in the object.
bool hasJump(const finders::LoadedObject& object, Jump jump);

}  // namespace margay::shim
