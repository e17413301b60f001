// What the copies of rows, boxes and arrays share.
#pragma once

#include "cuda_shim/common/call.h"

namespace margay::cudart {

using runtime::Side;

constexpr bool isDirection(CopyKind kind) {
  return kind >= CopyKind::HostToHost && kind <= CopyKind::Default;
}

constexpr bool readsDevice(CopyKind kind) {
  return kind == CopyKind::DeviceToHost || kind == CopyKind::DeviceToDevice;
}

constexpr bool writesDevice(CopyKind kind) {
  return kind == CopyKind::HostToDevice || kind == CopyKind::DeviceToDevice;
}

/// What a direction says of the target and of the source. Throws Error.
std::pair<Side, Side> sidesOf(CopyKind kind);

// These turn a call's arguments into its work, or throw Error.
runtime::CopyWork copyWork(runtime::Pitched to, runtime::Pitched from, runtime::ByteExtent extent,
                           CopyKind kind);
runtime::CopyWork toSymbolWork(Device& device, const void* symbol, const void* from, size_t size,
                               size_t offset, CopyKind kind);
runtime::CopyWork fromSymbolWork(Device& device, void* to, const void* symbol, size_t size,
                                 size_t offset, CopyKind kind);

/// Linear memory at one end of a 2-D copy. The pitch of a single row may be left as 0.
runtime::Pitched rowsAt(const void* pointer, size_t pitch, size_t width, size_t height);

void submit(Device& device, Order order, const runtime::CopyWork& work);

// For batches of copies and of advice. Both throw Error.
DeviceStream batchStream(Device& device, StreamHandle stream);
/// For each item, the index of its setting, given the first item that uses each setting.
std::vector<size_t> settingsOfBatch(size_t count, const size_t* firstUses, size_t settingCount);

}  // namespace margay::cudart
