// The records of a run, and the four reports that are made of them.
#pragma once

#include "tools/dump/code.h"
#include "tools/profile/record.h"

namespace margay::tools::profile {

/// A file, by its index in the record, and a line.
using LineKey = std::pair<u32, u32>;

struct KernelReport : KernelRecord {
  u64 launches() const;
  Counts total() const;
  std::map<LineKey, Counts> lines() const;
  /// The same, but what was inlined from another file also counts at its InstructionRecord::home.
  std::map<LineKey, Counts> inclusiveLines() const;
  /// `app.cu:12`, or without a line table the instruction's address.
  std::string placeOf(u32 site) const;
  std::string placeOf(SourceLine line) const;
  /// Its shapes and resources, then its loops, as lines of text.
  std::vector<std::string> facts() const;
};

/// In the order of their first launches. Those of several devices or processes are summed.
std::vector<KernelReport> readRecords(const std::string& folder);

/// The functions that a file would give the device in one instruction set; none if it cannot be
/// read.
std::vector<dump::Code> listBinary(const std::string& path, Isa isa);

/// `part / whole` with one decimal, or `-`.
std::string ratio(u64 part, u64 whole);

std::string summaryOf(const std::vector<KernelReport>& kernels);
std::string jsonOf(const std::vector<KernelReport>& kernels);
std::string lcovOf(const std::vector<KernelReport>& kernels);
std::string htmlOf(const std::vector<KernelReport>& kernels);

}  // namespace margay::tools::profile
