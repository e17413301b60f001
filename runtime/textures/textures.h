// A device's arrays, mipmapped arrays, and texture and surface objects.
#pragma once

#include <any>
#include <list>

#include "runtime/base/handles.h"
#include "runtime/stream/timeline.h"
#include "runtime/textures/resource.h"

namespace margay::runtime {

struct TextureObject {
  texture::Object::Kind kind = texture::Object::Kind::Texture;
  Resource resource;
  texture::Sampler sampler;
  std::any description;  ///< What the API that made it was given, for that API's getters.
};

/// Any thread may call any member. An unknown array throws Status::InvalidResourceHandle.
class Textures {
 public:
  explicit Textures(Memory& memory) : memory_(memory) {}

  // Shapes have been checked.
  Handle addArray(const ArrayShape& shape);
  /// The count is brought into the range that the shape allows.
  Handle addMipmap(const ArrayShape& shape, u32 levelCount);
  std::shared_ptr<const Array> array(Handle handle) const { return arrays_.at(handle); }
  std::vector<Handle> levels(Handle mipmap) const { return *mipmaps_.at(mipmap); }
  /// Does nothing for a level of a mipmap.
  void freeArray(Handle handle);
  void freeMipmap(Handle handle);

  /// Handles are small numbers, as a GPU's are, but are never reused.
  u64 addObject(TextureObject object);
  /// Throws Status::InvalidValue if there is no such object.
  std::any description(u64 handle, texture::Object::Kind kind) const;
  /// Kernels can use it at least until `work` has finished. An unknown handle is ignored.
  void destroyObject(u64 handle, texture::Object::Kind kind, std::vector<WorkRef> work);
  /// See machine::Environment::findTexture.
  std::shared_ptr<const texture::Object> find(u64 handle);

  void clear();

 private:
  struct Destroyed {
    u64 handle;
    TextureObject object;
    std::vector<WorkRef> work;
  };

  std::shared_ptr<const texture::Object> blankLocked(u64 handle);
  void dropFinishedLocked();
  const TextureObject* findLocked(u64 handle) const;

  Memory& memory_;
  HandleTable<const Array> arrays_;
  HandleTable<const std::vector<Handle>> mipmaps_;
  mutable std::mutex mutex_;
  std::unordered_map<u64, TextureObject> objects_;
  std::list<Destroyed> destroyed_;
  u64 lastObject_ = 0;
  bool reportedBlank_ = false;
};

}  // namespace margay::runtime
