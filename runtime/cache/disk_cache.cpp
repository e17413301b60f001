// An entry is a file named after its key, which holds a seal and then compressed bytes. It is
// written under another name and renamed, so a reader sees all of it or nothing.
//
// The length of the ledger, another file, is the number of pages that the entries take. Writers
// append to it, which needs no lock. Each sweep counts the entries again and corrects it.
#include "runtime/cache/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>
#include <vector>

#include "emulator/storage/compression.h"
#include "runtime/host/clock.h"

namespace margay::runtime {
namespace {

constexpr u64 kPageBytes = 4096;
constexpr size_t kNameLength = 32;
constexpr const char* kLedger = "ledger";
/// An entry's time is that of its last use, to within so many seconds.
constexpr time_t kTimeStep = 600;
/// Whatever has taken a file's place, opening it neither waits nor leaves the folder.
constexpr int kSafely = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

std::string nameOf(Digest key) { return fmt::format("{:016x}{:016x}", key.high, key.low); }
u64 pagesOf(u64 bytes) { return alignUp(bytes, kPageBytes) / kPageBytes; }

/// It also shows an entry that has another's name.
Digest sealOf(Digest key, std::string_view compressed) {
  const Digest digest = digestOf(compressed);
  return {digest.low ^ key.low, digest.high ^ key.high};
}

/// Writing past this would raise SIGXFSZ in the program.
u64 largestFile() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

Descriptor openIn(const Descriptor& folder, const char* name, int flags) {
  return Descriptor(
      folder.get() < 0 ? -1 : openat(folder.get(), name, flags | kSafely, S_IRUSR | S_IWUSR));
}

bool readStatus(const Descriptor& file, struct stat& status) {
  return file.get() >= 0 && fstat(file.get(), &status) == 0;
}

bool writeAll(const Descriptor& file, std::string_view bytes) {
  return write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
}

struct Entry {
  std::pair<time_t, long> used;
  u64 pages = 0;
  std::string name;
};

/// With those that are being written, or whose writers have died.
std::vector<Entry> listEntries(const Descriptor& folder) {
  std::vector<Entry> entries;
  Descriptor again = openIn(folder, ".", O_RDONLY);
  if (again.get() < 0) return entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> list(fdopendir(again.get()), closedir);
  if (!list) return entries;
  again.release();
  while (const dirent* file = readdir(list.get())) {
    struct stat status {};
    if (std::strspn(file->d_name, "0123456789abcdef") == kNameLength &&
        fstatat(folder.get(), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                         pagesOf(static_cast<u64>(status.st_size)),
                         file->d_name});
    }
  }
  return entries;
}

/// Returns the pages that are left. If it must remove any it leaves room, so that sweeps are rare.
u64 sweep(const Descriptor& folder, u64 mostPages) {
  std::vector<Entry> entries = listEntries(folder);
  u64 pages = 0;
  for (const Entry& entry : entries) pages += entry.pages;
  if (pages <= mostPages) return pages;
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (pages <= mostPages - mostPages / 4) break;
    unlinkat(folder.get(), entry.name.c_str(), 0);
    pages -= entry.pages;
  }
  return pages;
}

}  // namespace

Descriptor DiskCache::openFolder() const {
  Descriptor folder(open(settings_.folder.c_str(), O_RDONLY | O_DIRECTORY | kSafely));
  struct stat status {};
  const bool isPrivate = readStatus(folder, status) && status.st_uid == geteuid() &&
                         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return Descriptor(isPrivate ? folder.release() : -1);
}

std::optional<std::string> DiskCache::find(Digest key) const {
  const Descriptor file = openIn(openFolder(), nameOf(key).c_str(), O_RDONLY);
  struct stat status {};
  Digest seal;
  if (!readStatus(file, status) || static_cast<u64>(status.st_size) > settings_.capacity ||
      status.st_size <= ssize_t{sizeof seal} ||
      read(file.get(), &seal, sizeof seal) != sizeof seal) {
    return std::nullopt;
  }
  std::string compressed(static_cast<size_t>(status.st_size) - sizeof seal, '\0');
  if (read(file.get(), compressed.data(), compressed.size()) != std::ssize(compressed) ||
      seal != sealOf(key, compressed)) {
    return std::nullopt;
  }
  if (status.st_mtim.tv_sec + kTimeStep < time(nullptr)) futimens(file.get(), nullptr);
  return storage::decompress(compressed);
}

void DiskCache::add(Digest key, std::string_view bytes) const {
  if (!enabled()) return;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(settings_.folder).parent_path(),
                                      ignored);
  mkdir(settings_.folder.c_str(), S_IRWXU);
  const Descriptor folder = openFolder();
  if (folder.get() < 0) return;
  const std::string compressed = storage::compress(bytes);
  const Digest seal = sealOf(key, compressed);
  const u64 size = sizeof seal + compressed.size(), mostPages = settings_.capacity / kPageBytes;
  // The ledger may grow to twice the capacity's pages before it is corrected.
  if (pagesOf(size) > mostPages || std::max(size, 2 * mostPages) > largestFile()) return;

  const std::string name = nameOf(key),
                    partial = fmt::format("{}.{}.{}", name, gettid(),
                                          Clock::now().time_since_epoch().count());
  const Descriptor file = openIn(folder, partial.c_str(), O_WRONLY | O_CREAT | O_EXCL);
  if (file.get() < 0) return;
  if (writeAll(file, {reinterpret_cast<const char*>(&seal), sizeof seal}) &&
      writeAll(file, compressed) &&
      renameat(folder.get(), partial.c_str(), folder.get(), name.c_str()) == 0) {
    account(folder, size);
  } else {
    unlinkat(folder.get(), partial.c_str(), 0);
  }
}

void DiskCache::account(const Descriptor& folder, u64 bytes) const {
  const Descriptor ledger = openIn(folder, kLedger, O_WRONLY | O_CREAT | O_APPEND);
  const u64 mostPages = settings_.capacity / kPageBytes, added = pagesOf(bytes);
  struct stat status {};
  // An empty ledger may be a new one beside old entries.
  if (readStatus(ledger, status) && status.st_size != 0 &&
      static_cast<u64>(status.st_size) + added <= mostPages &&
      writeAll(ledger, std::string(added, '\0'))) {
    return;
  }
  const u64 pages = sweep(folder, mostPages);
  if (ledger.get() >= 0) std::ignore = ftruncate(ledger.get(), static_cast<off_t>(pages));
}

}  // namespace margay::runtime
