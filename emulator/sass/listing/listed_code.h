// A function of a listing, as code whose control flow can be followed.
#pragma once

#include <set>

#include "emulator/sass/listing/listing.h"
#include "emulator/sass/translate/code.h"

namespace margay::sass {

/// Control passes from each line to the next whatever their addresses. A thread ends after the
/// last line, and at a branch that leaves the listing.
class ListedCode final : public Code {
 public:
  /// `file` names the listing in the reports of faults.
  ListedCode(const ListedFunction& function, std::string file);

  /// The function that starts at the first line.
  Callee entry(std::string name) const;
  /// Whether an address lies between the listing's lowest and highest.
  bool covers(u64 address) const;
  Fetched fetchLine(size_t index) const;

  Fetched fetch(u64 address) override;
  std::optional<Callee> findFunction(u64 address) const override;
  std::vector<Callee> pointerTargets(const Fetched& call, bool absolute) const override;
  std::vector<u64> jumpTargets(const Fetched& jump) const override;
  bool holdsTarget(const Fetched& jump, u64 address) const override;
  std::optional<std::vector<std::byte>> readBank(u32 bank) const override;
  void findSource(const Fetched& fetched, ir::Origin& origin) const override;
  std::vector<std::string> files() const override { return {file_}; }

 private:
  /// The line that a branch to this address leads to.
  std::optional<size_t> findLine(u64 address) const;
  void findEntries();
  u32 stackBytes() const;

  const ListedFunction& function_;
  const std::string file_;
  std::map<u64, size_t> lines_;  ///< The index of each address.
  std::set<u64> called_;
  std::set<u64> orphans_;  ///< Lines that only an indirect branch or call can reach.
};

/// The bytes of a bank whose words are known by offset. The rest are zero.
std::vector<std::byte> bankBytes(const std::map<u32, u32>& words);

}  // namespace margay::sass
