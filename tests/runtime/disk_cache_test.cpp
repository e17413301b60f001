#include "runtime/cache/disk_cache.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

namespace margay::runtime {
namespace {

namespace fs = std::filesystem;

constexpr u64 kPage = 4096, kCapacity = 16 * kPage;

/// They do not compress, and fill most of a page.
std::string bytesFor(u64 seed, size_t size = 3000) {
  std::mt19937_64 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class Cache : public testing::Test {
 protected:
  ~Cache() override { fs::remove_all(top_); }

  void add(u64 number) const { cache_.add({number}, bytesFor(number)); }
  bool has(u64 number) const {
    const std::optional<std::string> found = cache_.find({number});
    EXPECT_EQ(found.value_or(bytesFor(number)), bytesFor(number));
    return found.has_value();
  }
  /// For a number below 10.
  fs::path fileOf(u64 number) const {
    return folder_ / (std::string(31, '0') + std::to_string(number));
  }
  u64 entries() const {
    return static_cast<u64>(std::distance(fs::directory_iterator(folder_), {})) - 1;
  }

  const fs::path top_ = testing::TempDir() + "margay-cache-" + std::to_string(getpid());
  const fs::path folder_ = top_ / "not" / "there";
  const DiskCache cache_{{folder_, kCapacity}};
};

TEST_F(Cache, GivesBackWhatItWasGivenAndKeepsItPrivate) {
  EXPECT_FALSE(has(1));
  add(1);
  EXPECT_TRUE(has(1));
  EXPECT_FALSE(has(2));
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(fileOf(1)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, TakesADamagedEntryForAMissingOne) {
  const std::function<void()> damages[] = {
      [&] { fs::resize_file(fileOf(1), 0); },
      [&] { fs::resize_file(fileOf(1), 1000); },
      [&] { fs::resize_file(fileOf(1), u64{1} << 32); },
      [&] { std::fstream(fileOf(1)).seekp(2000) << "oops"; },
      [&] { fs::copy_file(fileOf(2), fileOf(1), fs::copy_options::overwrite_existing); },
      [&] {
        fs::remove(fileOf(1));
        mkfifo(fileOf(1).c_str(), S_IRWXU);
      }};
  add(1);
  add(2);
  for (const auto& damage : damages) {
    damage();
    EXPECT_FALSE(has(1));
    add(1);
    EXPECT_TRUE(has(1));
  }
}

TEST_F(Cache, DoesNotUseAFolderThatOthersCanWrite) {
  add(1);
  fs::permissions(folder_, fs::perms::others_write, fs::perm_options::add);
  EXPECT_FALSE(has(1));
  add(2);
  EXPECT_FALSE(fs::exists(fileOf(2)));
}

TEST_F(Cache, DoesNotFollowALinkInTheFoldersPlace) {
  add(1);
  fs::rename(folder_, top_ / "moved");
  fs::create_directory_symlink(top_ / "moved", folder_);
  EXPECT_FALSE(has(1));
}

TEST_F(Cache, StaysWithinItsCapacityAndKeepsWhatIsUsed) {
  for (u64 number = 0; number < 10; ++number) {
    add(number);
    fs::last_write_time(fileOf(number), fs::file_time_type::clock::now() - std::chrono::hours(2));
  }
  ASSERT_TRUE(has(0));
  for (u64 number = 10; number < 17; ++number) add(number);
  EXPECT_EQ(entries(), 12U);
  EXPECT_TRUE(has(0) && has(10) && has(16));
  for (u64 number = 17; number < 100; ++number) {
    if (number % 10 == 0) fs::remove(folder_ / "ledger");
    add(number);
    ASSERT_LE(entries(), 16U);
  }
  cache_.add({100}, bytesFor(100, kCapacity));
  EXPECT_FALSE(cache_.find({100}));
  EXPECT_GE(entries(), 12U);
}

TEST_F(Cache, RemovesOnlyItsOwnFiles) {
  add(0);
  std::ofstream(folder_ / "notes.txt") << "mine";
  for (u64 number = 1; number < 40; ++number) add(number);
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST_F(Cache, ServesWritersReadersAndSweepsAtOnce) {
  std::atomic<u32> hits = 0;
  {
    const auto use = [&](u64 stride) {
      for (u64 turn = 0; turn < 300; ++turn) {
        add(turn * stride % 23);
        hits += has(turn % 23) ? 1 : 0;
      }
    };
    const std::jthread first(use, 1), second(use, 2), third(use, 3);
  }
  EXPECT_GT(hits, 0U);
}

}  // namespace
}  // namespace margay::runtime
