#include "emulator/binary/fatbin.h"

#include <gtest/gtest.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>

#include "emulator/module.h"

namespace margay::fatbin {
namespace {

using Packing = Image::Packing;

constexpr u16 kPtx = 1, kCubin = 2, kLto = 8;
constexpr size_t kEntry = kHeaderBytes;  ///< The offset of the first entry.
constexpr size_t kEntryHeaderBytes = 80;
const std::string kText = ".version 8.0\n.target sm_90\n" + std::string(300, '\n');

template <class T>
std::string with(std::string bytes, size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
  return bytes;
}

std::string pack(const std::string& bytes, Packing packing) {
  if (packing == Packing::Plain) return bytes;
  std::string packed(bytes.size() + 128, '\0');
  packed.resize(packing == Packing::Lz4
                    ? LZ4_compress_default(bytes.data(), packed.data(),
                                           static_cast<int>(bytes.size()),
                                           static_cast<int>(packed.size()))
                    : ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

std::string entry(u16 kind, u32 architecture, const std::string& bytes, Packing packing,
                  u64 flags = 0) {
  std::string payload = pack(bytes, packing);
  std::string header = with(std::string(kEntryHeaderBytes, '\0'), 0, kind);
  if (packing != Packing::Plain) {
    flags |= packing == Packing::Lz4 ? 0x2000 : 0x8000;
    header = with<u64>(with<u32>(header, 16, payload.size()), 56, bytes.size());
  }
  payload.resize(alignUp<size_t>(payload.size(), 8));
  header = with<u64>(with<u32>(header, 4, kEntryHeaderBytes), 8, payload.size());
  return with(with(header, 28, architecture), 40, flags | 0x11) + payload;
}

std::string container(const std::string& entries) {
  const std::string header("\x50\xed\x55\xba\x01\0\x10\0\0\0\0\0\0\0\0\0", kHeaderBytes);
  return with<u64>(header, 8, entries.size()) + entries;
}

std::string ptxContainer(Packing packing) {
  return container(entry(kPtx, 90, kText + '\0', packing));
}

std::span<const std::byte> view(const std::string& bytes) {
  return std::as_bytes(std::span(bytes));
}

/// The message with which reading and unpacking fail.
std::string problem(const std::string& bytes) {
  try {
    for (const Image& image : read(view(bytes))) unpack(image);
  } catch (const CodeError& error) {
    EXPECT_EQ(error.kind(), CodeError::Kind::BadImage);
    return error.what();
  }
  return "none";
}

TEST(Fatbin, UnpacksEachPacking) {
  for (const Packing packing : {Packing::Plain, Packing::Lz4, Packing::Zstd}) {
    const std::string bytes = ptxContainer(packing);
    const std::vector<Image> images = read(view(bytes));
    ASSERT_EQ(images.size(), 1U);
    EXPECT_EQ(images[0].packing, packing);
    EXPECT_EQ(unpack(images[0]), kText);
  }
}

TEST(Fatbin, DescribesEveryImageAndStopsAtItsEnd) {
  const std::string cubin("\177ELF\0\0\0\0", 8);
  const std::string first = entry(kCubin, 75, cubin, Packing::Zstd);
  const std::string whole = container(first + entry(kPtx, 90, kText, Packing::Lz4, 0x100000) +
                                      entry(kLto, 80, "opaque", Packing::Plain, 0x18000));
  const std::string bytes = whole + "what follows in the section";
  EXPECT_TRUE(hasMagic(view(bytes)));
  EXPECT_FALSE(hasMagic(view(kText)));
  EXPECT_EQ(declaredSize(view(bytes).first(kHeaderBytes)), whole.size());

  const std::vector<Image> images = read(view(bytes));
  ASSERT_EQ(images.size(), 3U);
  EXPECT_EQ(images[0].kind, Image::Kind::Cubin);
  EXPECT_EQ(images[0].target.architecture, 75U);
  EXPECT_EQ(images[0].target.features, CodeTarget::Features::Portable);
  EXPECT_EQ(unpack(images[0]), cubin);
  EXPECT_EQ(images[1].kind, Image::Kind::Ptx);
  EXPECT_EQ(images[1].offset, kEntry + first.size());
  EXPECT_EQ(images[1].target.features, CodeTarget::Features::Specific);
  EXPECT_EQ(images[2].kind, Image::Kind::Other);
}

TEST(Fatbin, RefusesEveryTruncation) {
  const std::string bytes = ptxContainer(Packing::Zstd);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_NE(problem(bytes.substr(0, size)).find("cut off"), std::string::npos) << size;
  }
}

TEST(Fatbin, SaysWhereTheDamageIs) {
  const std::string lz4 = ptxContainer(Packing::Lz4);
  const std::string zstd = ptxContainer(Packing::Zstd);
  std::string manyEntries;
  const std::string empty = entry(kPtx, 90, "", Packing::Plain);
  for (size_t i = 0; i <= kMaxImages; ++i) manyEntries += empty;

  const std::pair<std::string, std::string> cases[] = {
      {with<u32>(lz4, 0, 1), "0: the magic number is 0x00000001"},
      {with<u16>(lz4, 4, 9), "4: version 9"},
      {with<u16>(lz4, 6, 8), "6: the header claims 8 bytes"},
      {with(lz4, 8, ~u64{0}), "8: it declares 18446744073709551615 bytes, and the limit"},
      {with<u64>(lz4, 8, 10), "16: an entry's header is cut off after 10"},
      {with<u32>(lz4, kEntry + 4, 0), "20: an entry's header cannot have 0 bytes"},
      {with<u32>(lz4, kEntry + 4, 9999), "20: an entry's header cannot have 9999 bytes"},
      {with(lz4, kEntry + 8, ~u64{0}), "24: an entry declares"},
      {with<u32>(lz4, kEntry + 16, 9999), "32: 9999 compressed bytes do not fit"},
      {with<u64>(lz4, kEntry + 40, 0xa000), "56: the entry is marked as both"},
      {with(lz4, kEntry + kEntryHeaderBytes, ~u64{0}), "16: the entry's LZ4 data is corrupt"},
      {with(zstd, kEntry + kEntryHeaderBytes, ~u64{0}), "16: the entry's zstd data is corrupt"},
      {with<u64>(zstd, kEntry + 56, 400), "16: the entry unpacks to 328 bytes, but declares 400"},
      {with<u32>(with<u64>(lz4, kEntry + 56, 999), kEntry + 16, 2),
       "16: 2 compressed bytes cannot"},
      {with(zstd, kEntry + 56, kMaxImageBytes + 1), "16: the image has 1073741825 bytes"},
      {container(manyEntries), "5242896: it has more images than the limit"},
  };
  for (const auto& [bytes, ending] : cases) {
    const std::string expected = "bad fatbin at offset " + ending;
    EXPECT_EQ(problem(bytes).substr(0, expected.size()), expected);
  }
}

}  // namespace
}  // namespace margay::fatbin
