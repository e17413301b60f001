#include "runtime/host/protection.h"

#include <sys/mman.h>

#include <fstream>
#include <limits>
#include <string>

#include "runtime/base/status.h"

namespace margay::runtime {

bool hostAllows(u64 address, u64 size, bool writing) {
  // Reading the whole map takes milliseconds. Committing a few pages, as a GPU's driver would, does
  // not.
  constexpr u64 kPageBytes = 4096, kFewBytes = u64{1} << 20;
  const u64 start = address / kPageBytes * kPageBytes;
  if (size <= kFewBytes && madvise(reinterpret_cast<void*>(start), address + size - start,
                                   writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) == 0)
    return true;
  std::ifstream maps("/proc/self/maps");
  if (!maps) refuse("registering memory where /proc/self/maps cannot be read");
  maps.imbue(std::locale::classic());
  const u64 end = address + size;
  u64 first = 0, last = 0;
  char dash = 0;
  // The lines are in order of address, and begin as in `7f00-7f80 rw-p`.
  for (std::string access; address < end && maps >> std::hex >> first >> dash >> last >> access;) {
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (last <= address) continue;
    if (first > address || !access.starts_with(writing ? "rw" : "r")) return false;
    address = last;
  }
  return address >= end;
}

}  // namespace margay::runtime
