#include "emulator/storage/archive.h"

#include <gtest/gtest.h>

namespace margay::storage {
namespace {

enum class Colour : u8 { Red, Blue };

struct Inner {
  s64 number = 0;
  std::optional<u32> maybe;

  friend bool operator==(const Inner&, const Inner&) = default;
};

struct Outer {
  bool flag = false;
  Colour colour = Colour::Red;
  std::array<u32, 2> pair{};
  Inner inner;
  std::vector<Inner> many;
  std::map<u32, std::vector<std::byte>> banks;
  std::string text;
  u64 large = 0;

  friend bool operator==(const Outer&, const Outer&) = default;
};

struct Derived : Inner {
  std::optional<Inner> more;
};

static_assert(kFieldCount<Inner> == 2 && kFieldCount<Outer> == 8 && kFieldCount<Derived> == 2);

const Outer kFull{true,
                  Colour::Blue,
                  {127, 128},
                  {INT64_MIN, 0},
                  {{-1, {}}, {}},
                  {{3, {std::byte{200}}}},
                  std::string(2, '\0'),
                  UINT64_MAX};

TEST(Archive, KeepsEveryFieldWithoutBeingToldOfIt) {
  Outer copy;
  fromBytes(toBytes(kFull), copy);
  EXPECT_EQ(copy, kFull);
}

TEST(Archive, RefusesBytesThatEndTooSoon) {
  const std::string bytes = toBytes(kFull);
  for (size_t size = 0; size < bytes.size(); ++size) {
    Outer copy;
    EXPECT_THROW(fromBytes(bytes.substr(0, size), copy), std::out_of_range);
  }
}

}  // namespace
}  // namespace margay::storage
