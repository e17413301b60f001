// Turns values into bytes and back, with cereal. Only the same build can read them.
//
// A plain structure is stored field by field, so a new field needs no change here. One that holds
// a pointer or a view does not compile.
#pragma once

#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <cstring>
#include <ranges>
#include <stdexcept>

#include "emulator/base/scalars.h"
#include "emulator/storage/fields.h"

namespace margay::storage {

// cereal's own binary archives give each number its full width, through a stream. That would make
// the IR several times as large and as slow. These write seven bits to a byte.

class Writer : public cereal::OutputArchive<Writer, cereal::AllowEmptyClassElision> {
 public:
  Writer() : OutputArchive(this) {}

  void number(u64 value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  void bytes(const void* from, size_t size) { bytes_.append(static_cast<const char*>(from), size); }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Throws std::out_of_range at the end of its bytes.
class Reader : public cereal::InputArchive<Reader, cereal::AllowEmptyClassElision> {
 public:
  explicit Reader(std::string_view bytes) : InputArchive(this), rest_(bytes) {}

  u64 number() {
    u64 value = 0;
    for (u32 shift = 0;; shift += 7) {
      const auto byte = static_cast<u8>(*take(1));
      value |= u64{byte & 0x7fU} << shift % 64;
      if (byte < 0x80) return value;
    }
  }
  void bytes(void* into, size_t size) { std::copy_n(take(size), size, static_cast<char*>(into)); }
  const char* take(size_t size) {
    if (size > rest_.size()) throw std::out_of_range("stored bytes end too soon");
    return std::exchange(rest_, rest_.substr(size)).data();
  }

 private:
  std::string_view rest_;
};

template <class T>
concept Archive = std::same_as<T, Writer> || std::same_as<T, Reader>;

template <std::integral T>
void save(Writer& writer, const T& value) {
  writer.number(static_cast<u64>(value));
}
template <std::integral T>
void load(Reader& reader, T& value) {
  value = static_cast<T>(reader.number());
}

template <class T>
void save(Writer& writer, const cereal::BinaryData<T>& data) {
  writer.bytes(data.data, data.size);
}
template <class T>
void load(Reader& reader, cereal::BinaryData<T>& data) {
  reader.bytes(data.data, data.size);
}

template <Archive A, class T>
void serialize(A& archive, cereal::NameValuePair<T>& named) {
  archive(named.value);
}
template <Archive A, class T>
void serialize(A& archive, cereal::SizeTag<T>& tag) {
  archive(tag.size);
}

template <Archive A, class T>
requires(std::is_aggregate_v<T> && !std::ranges::range<T>) void serialize(A& archive, T& object) {
  visitFields<kFieldCount<T>>(object, archive);
}

/// For a structure with a base, whose fields cannot be visited: that base and each of its own.
template <Archive A, class T, class... Parts>
void serializeParts(A& archive, T& /*object*/, Parts&... parts) {
  static_assert(sizeof...(parts) == kFieldCount<T>, "Each field must be in the list.");
  archive(parts...);
}

template <class... Values>
std::string toBytes(const Values&... values) {
  Writer writer;
  writer(values...);
  return writer.take();
}

template <class... Values>
void fromBytes(std::string_view bytes, Values&... values) {
  Reader reader(bytes);
  reader(values...);
}

}  // namespace margay::storage

CEREAL_SETUP_ARCHIVE_TRAITS(margay::storage::Reader, margay::storage::Writer)
