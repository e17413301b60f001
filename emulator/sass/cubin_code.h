// The code of a cubin, as one of its kernels sees it.
#pragma once

#include "emulator/binary/cubin_layout.h"
#include "emulator/binary/cubin_lines.h"
#include "emulator/sass/translate/code.h"

namespace margay::sass {

class CubinCode final : public Code {
 public:
  CubinCode(const cubin::Layout& layout, const cubin::LineTable& lines,
            const cubin::Function& kernel, const Placement& placement);

  Entry entry() const;

  Fetched fetch(u64 address) override;
  std::optional<Callee> findFunction(u64 address) const override;
  std::vector<Callee> pointerTargets(const Fetched& call, bool absolute) const override;
  std::vector<u64> jumpTargets(const Fetched& jump) const override;
  bool holdsTarget(const Fetched& jump, u64 address) const override;
  std::optional<std::vector<std::byte>> readBank(u32 bank) const override;
  void findSource(const Fetched& fetched, ir::Origin& origin) const override;
  std::vector<ir::SourceLine> inlinedCalls(const Fetched& fetched) const override;
  std::vector<std::string> files() const override { return lines_.files(); }

 private:
  cubin::Location locate(const Fetched& fetched) const;
  Callee describe(const cubin::Function& function) const;
  std::vector<std::byte> relocate(u32 section) const;

  const cubin::Cubin& cubin_;
  const cubin::Layout& layout_;
  const cubin::LineTable& lines_;
  const cubin::Function& kernel_;
  const Placement& placement_;
  const Family& family_;
  std::map<u32, std::vector<std::byte>> texts_;  ///< Those used so far, by section.
};

}  // namespace margay::sass
