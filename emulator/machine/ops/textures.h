// The texture and surface accesses a lane at a time, which is the reference for warp_images.cpp,
// and does whatever that declines.
#pragma once

#include "emulator/machine/warp_op.h"
#include "emulator/texture/sampler.h"

namespace margay::machine {

/// Faults if the handle names no object of this kind.
const texture::Object& findObject(const WarpOp& op, u32 lane, u64 handle,
                                  texture::Object::Kind kind);
texture::SampleRequest sampleRequest(const WarpOp& op, u32 lane);

void sampleTexture(const WarpOp& op, LaneMask lanes);
void gatherTexture(const WarpOp& op, LaneMask lanes);
void fetchTexture(const WarpOp& op, LaneMask lanes);
void loadSurface(const WarpOp& op, LaneMask lanes);
void storeSurface(const WarpOp& op, LaneMask lanes);

}  // namespace margay::machine
