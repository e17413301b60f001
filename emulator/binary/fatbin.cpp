#include "emulator/binary/fatbin.h"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>

#include "emulator/base/code_error.h"

namespace margay::fatbin {
namespace {

constexpr u32 kMagic = 0xba55ed50;
constexpr u16 kVersion = 1;

struct ContainerHeader {
  u32 magic;
  u16 version;
  u16 headerBytes;
  u64 entryBytes;
};
static_assert(sizeof(ContainerHeader) == kHeaderBytes);

/// The part of an entry's header that every entry has. Names and options may follow it.
struct EntryHeader {
  u16 kind;
  u16 version;
  u32 headerBytes;
  u64 paddedBytes;
  u32 packedBytes;
  u32 optionsOffset;
  u16 minor, major;
  u32 architecture;
  u32 nameOffset, nameBytes;
  u64 flags;
  u64 reserved;
  u64 unpackedBytes;
};
static_assert(sizeof(EntryHeader) == 64);

constexpr u16 kPtxKind = 1;
constexpr u16 kCubinKind = 2;

constexpr u64 kLz4Flag = 0x2000;
constexpr u64 kZstdFlag = 0x8000;
constexpr u64 kSpecificFlag = 0x100000;
constexpr u64 kFamilyFlag = 0x200000;

/// The most that a packed byte can grow to: a length byte in LZ4, a quarter of a run in zstd.
constexpr u64 kLz4MaxRatio = 255;
constexpr u64 kZstdMaxRatio = ZSTD_BLOCKSIZE_MAX / 4;

[[noreturn]] void refuse(size_t offset, const std::string& problem) {
  throw CodeError(CodeError::Kind::BadImage,
                  fmt::format("bad fatbin at offset {}: {}", offset, problem));
}

template <class Header>
Header readHeader(std::span<const std::byte> bytes, size_t offset, const char* what) {
  const size_t left = bytes.size() - offset;
  if (left < sizeof(Header)) {
    refuse(offset, fmt::format("{} is cut off after {} of {} bytes", what, left, sizeof(Header)));
  }
  Header header;
  std::memcpy(&header, bytes.data() + offset, sizeof header);
  return header;
}

Image::Kind kindOf(const EntryHeader& entry) {
  switch (entry.kind) {
    case kPtxKind: return Image::Kind::Ptx;
    case kCubinKind: return Image::Kind::Cubin;
    default: return Image::Kind::Other;
  }
}

CodeTarget::Features featuresOf(const EntryHeader& entry) {
  using enum CodeTarget::Features;
  if ((entry.flags & kSpecificFlag) != 0) return Specific;
  return (entry.flags & kFamilyFlag) != 0 ? Family : Portable;
}

/// `padded` is all that lies between this entry's header and the next entry.
Image describe(const EntryHeader& entry, size_t offset, std::span<const std::byte> padded) {
  Image image{.kind = kindOf(entry),
              .target = {entry.architecture, featuresOf(entry)},
              .ptxVersion = entry.kind == kPtxKind ? entry.major * 10U + entry.minor : 0,
              .offset = offset,
              .unpackedBytes = padded.size(),
              .payload = padded};
  const u64 packing = entry.flags & (kLz4Flag | kZstdFlag);
  // Other kinds, such as LTO code, are packed in ways of their own.
  if (packing == 0 || image.kind == Image::Kind::Other) return image;
  if (packing != kLz4Flag && packing != kZstdFlag) {
    refuse(offset + offsetof(EntryHeader, flags), "the entry is marked as both LZ4 and zstd");
  }
  if (entry.packedBytes > padded.size()) {
    refuse(offset + offsetof(EntryHeader, packedBytes),
           fmt::format("{} compressed bytes do not fit the entry's {}", entry.packedBytes,
                       padded.size()));
  }
  image.packing = packing == kLz4Flag ? Image::Packing::Lz4 : Image::Packing::Zstd;
  image.unpackedBytes = entry.unpackedBytes;
  image.payload = padded.first(entry.packedBytes);
  return image;
}

size_t decompressLz4(const Image& image, std::string& into) {
  const int size =
      LZ4_decompress_safe(reinterpret_cast<const char*>(image.payload.data()), into.data(),
                          static_cast<int>(image.payload.size()), static_cast<int>(into.size()));
  if (size < 0) refuse(image.offset, "the entry's LZ4 data is corrupt");
  return static_cast<size_t>(size);
}

size_t decompressZstd(const Image& image, std::string& into) {
  const size_t size =
      ZSTD_decompress(into.data(), into.size(), image.payload.data(), image.payload.size());
  if (ZSTD_isError(size) != 0) {
    refuse(image.offset,
           fmt::format("the entry's zstd data is corrupt ({})", ZSTD_getErrorName(size)));
  }
  return size;
}

std::string decompress(const Image& image) {
  const bool lz4 = image.packing == Image::Packing::Lz4;
  if (image.unpackedBytes > image.payload.size() * (lz4 ? kLz4MaxRatio : kZstdMaxRatio)) {
    refuse(image.offset, fmt::format("{} compressed bytes cannot hold the {} that are declared",
                                     image.payload.size(), image.unpackedBytes));
  }
  std::string bytes(image.unpackedBytes, '\0');
  const size_t size = lz4 ? decompressLz4(image, bytes) : decompressZstd(image, bytes);
  if (size != bytes.size()) {
    refuse(image.offset,
           fmt::format("the entry unpacks to {} bytes, but declares {}", size, bytes.size()));
  }
  return bytes;
}

}  // namespace

bool hasMagic(std::span<const std::byte> bytes) {
  return bytes.size() >= sizeof kMagic && std::memcmp(bytes.data(), &kMagic, sizeof kMagic) == 0;
}

size_t declaredSize(std::span<const std::byte> header) {
  const auto container = readHeader<ContainerHeader>(header, 0, "the header");
  if (container.magic != kMagic) {
    refuse(0, fmt::format("the magic number is {:#010x}, not {:#010x}", container.magic, kMagic));
  }
  if (container.version != kVersion) {
    refuse(offsetof(ContainerHeader, version),
           fmt::format("version {} is not known", container.version));
  }
  if (container.headerBytes != kHeaderBytes) {
    refuse(offsetof(ContainerHeader, headerBytes),
           fmt::format("the header claims {} bytes, not {}", container.headerBytes, kHeaderBytes));
  }
  if (container.entryBytes > kMaxContainerBytes - kHeaderBytes) {
    refuse(offsetof(ContainerHeader, entryBytes),
           fmt::format("it declares {} bytes, and the limit is {}", container.entryBytes,
                       kMaxContainerBytes));
  }
  return kHeaderBytes + container.entryBytes;
}

std::vector<Image> read(std::span<const std::byte> container) {
  const size_t size = declaredSize(container);
  if (size > container.size()) {
    refuse(container.size(), fmt::format("it is cut off here, but declares {} bytes", size));
  }
  container = container.first(size);

  std::vector<Image> images;
  for (size_t offset = kHeaderBytes; offset < size;) {
    if (images.size() == kMaxImages) {
      refuse(offset, fmt::format("it has more images than the limit of {}", kMaxImages));
    }
    const auto entry = readHeader<EntryHeader>(container, offset, "an entry's header");
    if (entry.headerBytes < sizeof entry || entry.headerBytes > size - offset) {
      refuse(offset + offsetof(EntryHeader, headerBytes),
             fmt::format("an entry's header cannot have {} bytes", entry.headerBytes));
    }
    const size_t start = offset + entry.headerBytes;
    if (entry.paddedBytes > size - start) {
      refuse(offset + offsetof(EntryHeader, paddedBytes),
             fmt::format("an entry declares {} bytes, but only {} are left", entry.paddedBytes,
                         size - start));
    }
    images.push_back(describe(entry, offset, container.subspan(start, entry.paddedBytes)));
    offset = start + entry.paddedBytes;
  }
  return images;
}

std::string unpack(const Image& image) {
  if (const u64 size = std::max<u64>(image.unpackedBytes, image.payload.size());
      size > kMaxImageBytes) {
    refuse(image.offset,
           fmt::format("the image has {} bytes, and the limit is {}", size, kMaxImageBytes));
  }
  std::string bytes =
      image.packing == Image::Packing::Plain
          ? std::string(reinterpret_cast<const char*>(image.payload.data()), image.payload.size())
          : decompress(image);
  if (image.kind == Image::Kind::Ptx) bytes.resize(bytes.find_last_not_of('\0') + 1);
  return bytes;
}

}  // namespace margay::fatbin
