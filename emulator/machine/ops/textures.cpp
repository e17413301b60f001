// The texture and surface ops a lane at a time: operands in and out of texture/, and its errors
// into faults.
#include "emulator/machine/ops/textures.h"

#include <cstring>
#include <mutex>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/state.h"
#include "emulator/semantics/evaluate.h"
#include "emulator/texture/surface.h"

namespace margay::machine {
namespace {

using ir::SurfaceSources;
using ir::TextureSources;
using texture::Object;

[[noreturn]] void fail(const WarpOp& op, u32 lane, Object::Kind kind,
                       const texture::AccessError& error) {
  constexpr Cause kCauses[] = {Cause::TexelOutOfBounds, Cause::MisalignedTexel,
                               Cause::UnsupportedTexel};
  op.fail(lane, {.cause = kCauses[static_cast<u8>(error.kind())],
                 .surface = kind != Object::Kind::Texture,
                 .reason = error.what()});
}

/// Calls `act(lane, object)` with the object that each lane's source 0 names.
template <class Act>
void forEachLane(const WarpOp& op, LaneMask lanes, Object::Kind kind, Act act) {
  const Object* object = nullptr;
  u64 handle = 0;
  for (u32 lane : Lanes(lanes)) {
    if (object == nullptr || op.src(0, lane) != handle) {
      handle = op.src(0, lane);
      object = &findObject(op, lane, handle, kind);
    }
    if (object->kind == Object::Kind::Blank) {
      for (u32 i = 0; i < op.dstCount(); ++i) op.setDst(i, lane, 0);
      continue;
    }
    try {
      act(lane, *object);
    } catch (const texture::AccessError& error) {
      fail(op, lane, kind, error);
    }
  }
}

template <class T>
std::array<T, 3> triple(const WarpOp& op, u32 first, u32 lane) {
  return {std::bit_cast<T>(op.src32(first, lane)), std::bit_cast<T>(op.src32(first + 1, lane)),
          std::bit_cast<T>(op.src32(first + 2, lane))};
}

void setResults(const WarpOp& op, u32 lane, std::span<const u32> values) {
  for (u32 i = 0; i < values.size(); ++i) op.setDst(i, lane, values[i]);
}

void query(const WarpOp& op, Object::Kind kind) {
  forEachLane(op, op.mask(), kind, [&](u32 lane, const Object& object) {
    setResults(op, lane, texture::querySize(object, op.src32(1, lane)));
  });
}

std::byte* locate(const WarpOp& op, u32 lane, const Object& surface, u32 bytes) {
  return texture::locate(
      surface.storage,
      {ir::fromAux<ir::SurfaceMods>(op.mods()), op.src32(SurfaceSources::kLayer, lane),
       triple<s32>(op, SurfaceSources::kPosition, lane), bytes});
}

size_t elementBytes(const WarpOp& op) { return ir::bitsOf(op.mods().type) / 8; }
u32 valueCount(const WarpOp& op) { return op.srcCount() - SurfaceSources::kCount; }

void storeRaw(const WarpOp& op, u32 lane, const Object& surface) {
  const size_t size = elementBytes(op);
  std::byte* to = locate(op, lane, surface, static_cast<u32>(size * valueCount(op)));
  for (u32 i = 0; to != nullptr && i < valueCount(op); ++i) {
    const u64 value = op.src(SurfaceSources::kCount + i, lane);
    std::memcpy(to + i * size, &value, size);
  }
}

void storeFormatted(const WarpOp& op, u32 lane, const Object& surface) {
  const texture::Format format = surface.storage.format;
  texture::Texel values{};
  for (u32 i = 0; i < std::min(valueCount(op), format.channels); ++i)
    values[i] = op.src32(SurfaceSources::kCount + i, lane);
  if (std::byte* to = locate(op, lane, surface, format.bytes()))
    texture::storeTexel(format, texture::encode(format, values), to);
}

template <class T>
void reduce(const WarpOp& op, u32 lane, const Object& surface) {
  std::byte* host = locate(op, lane, surface, sizeof(T));
  if (host == nullptr) return;
  const auto surfaceMods = ir::fromAux<ir::SurfaceMods>(op.mods());
  ir::Mods mods{.type = op.mods().type, .aux = static_cast<u32>(surfaceMods.reduction)};
  if (surfaceMods.formatted && surface.storage.format.encoding == texture::Encoding::Signed)
    mods.type = sizeof(T) == 8 ? ir::Type::S64 : ir::Type::S32;
  const u64 operand = op.src(SurfaceSources::kCount, lane);
  const auto apply = [&](T old) {
    return static_cast<T>(semantics::combine(mods, old, operand, 0));
  };
  T old = 0;
  if (reinterpret_cast<std::uintptr_t>(host) % sizeof(T) == 0) {
    const std::atomic_ref<T> word(*reinterpret_cast<T*>(host));
    for (old = word.load(); !word.compare_exchange_weak(old, apply(old));) {
    }
    return;
  }
  // Rows of narrower texels are not padded, and a host may trap a misaligned locked access.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::memcpy(&old, host, sizeof old);
  const T updated = apply(old);
  std::memcpy(host, &updated, sizeof updated);
}

}  // namespace

[[gnu::noinline]] const Object& findObject(const WarpOp& op, u32 lane, u64 handle,
                                           Object::Kind kind) {
  std::shared_ptr<const Object>& object = op.warp().block->cluster->textures[handle];
  if (!object) object = op.launch().environment->findTexture(handle);
  if (!object || (object->kind != kind && object->kind != Object::Kind::Blank)) {
    op.fail(
        lane,
        {.cause = Cause::BadHandle, .address = handle, .surface = kind != Object::Kind::Texture});
  }
  return *object;
}

texture::SampleRequest sampleRequest(const WarpOp& op, u32 lane) {
  const auto mods = ir::fromAux<ir::TextureMods>(op.mods());
  texture::SampleRequest request{
      .geometry = mods.geometry,
      .layer = op.src32(TextureSources::kLayer, lane),
      .position = triple<float>(op, TextureSources::kPosition, lane),
      .offset = triple<s32>(op, TextureSources::kOffset, lane),
      .levelMode = mods.level,
      .level = std::bit_cast<float>(op.src32(TextureSources::kLevel, lane)),
      .onCube = mods.onCube};
  if (mods.level == ir::LevelMode::Gradients) {
    request.gradientX = triple<float>(op, TextureSources::kGradientX, lane);
    request.gradientY = triple<float>(op, TextureSources::kGradientY, lane);
  }
  return request;
}

[[gnu::flatten]] void sampleTexture(const WarpOp& op, LaneMask lanes) {
  forEachLane(op, lanes, Object::Kind::Texture, [&](u32 lane, const Object& object) {
    setResults(op, lane, texture::sample(object, sampleRequest(op, lane)));
  });
}

void gatherTexture(const WarpOp& op, LaneMask lanes) {
  const u32 channel = ir::fromAux<ir::TextureMods>(op.mods()).channel;
  forEachLane(op, lanes, Object::Kind::Texture, [&](u32 lane, const Object& object) {
    setResults(op, lane, texture::gather(object, sampleRequest(op, lane), channel));
  });
}

[[gnu::flatten]] void fetchTexture(const WarpOp& op, LaneMask lanes) {
  const auto mods = ir::fromAux<ir::TextureMods>(op.mods());
  forEachLane(op, lanes, Object::Kind::Texture, [&](u32 lane, const Object& object) {
    texture::FetchRequest request{mods.geometry, op.src32(TextureSources::kLayer, lane),
                                  triple<s32>(op, TextureSources::kPosition, lane),
                                  triple<s32>(op, TextureSources::kOffset, lane), std::nullopt};
    if (mods.level == ir::LevelMode::Explicit)
      request.level = op.src32(TextureSources::kLevel, lane);
    setResults(op, lane, texture::fetch(object.storage, request));
  });
}

void queryTexture(const WarpOp& op) {
  const auto object = op.launch().environment->findTexture(op.src(0, firstLane(op.mask())));
  query(op,
        op.mods().aux == ir::kTextureOrSurface && object ? object->kind : Object::Kind::Texture);
}

void querySurface(const WarpOp& op) { query(op, Object::Kind::Surface); }

void loadSurface(const WarpOp& op, LaneMask lanes) {
  const size_t size = elementBytes(op);
  forEachLane(op, lanes, Object::Kind::Surface, [&](u32 lane, const Object& surface) {
    const std::byte* from = locate(op, lane, surface, static_cast<u32>(size * op.dstCount()));
    for (u32 i = 0; i < op.dstCount(); ++i) {
      u64 value = 0;
      if (from != nullptr) std::memcpy(&value, from + i * size, size);
      op.setDst(i, lane, value);
    }
  });
}

void storeSurface(const WarpOp& op, LaneMask lanes) {
  const auto store = ir::fromAux<ir::SurfaceMods>(op.mods()).formatted ? storeFormatted : storeRaw;
  forEachLane(op, lanes, Object::Kind::Surface,
              [&](u32 lane, const Object& surface) { store(op, lane, surface); });
}

void reduceSurface(const WarpOp& op) {
  const auto update = elementBytes(op) == 8 ? reduce<u64> : reduce<u32>;
  forEachLane(op, op.mask(), Object::Kind::Surface,
              [&](u32 lane, const Object& surface) { update(op, lane, surface); });
}

}  // namespace margay::machine
