// The ids by which a framework tells which of its operations a thread is in. Each owner, such as
// OpenACC, has a stack of its own.
#pragma once

#include "emulator/base/scalars.h"
#include "libraries/interface/function_ref.h"

namespace margay::libraries::cupti {

// These two are whole calls.
void pushExternalId(u32 owner, u64 id);
void popExternalId(u32 owner, u64* last);

/// Visits the top of each of this thread's stacks.
void forEachExternalId(FunctionRef<void(u32 owner, u64 id)> visit);

}  // namespace margay::libraries::cupti
