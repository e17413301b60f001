// From the runtime API's directions and descriptions of copies to their work.
#pragma once

#include "cuda_shim/common/memory/box_copy.h"
#include "cuda_shim/cudart/abi.h"

namespace margay::shim::cudart {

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

/// Each end's array, if it has one, is its device's. Throws Error.
BoxCopy boxOf(Device& target, Device& source, const Memcpy3DParms& parameters);
Memcpy3DParms parametersOf(const BoxCopy& copy);

}  // namespace margay::shim::cudart
