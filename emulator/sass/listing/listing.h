// Reads what cuobjdump or nvdisasm printed, whole or in part, and as a person may have edited it.
#pragma once

#include <map>
#include <span>

#include "emulator/sass/decode/instruction.h"
#include "emulator/sass/listing/statements.h"

namespace margay::sass {

inline constexpr size_t kMaxListedInstructions = 1'000'000;  ///< In one function.
/// A line that was added to a listing with addresses is given one from here up.
inline constexpr u64 kFirstAddedAddress = u64{1} << 30;

struct ListedInstruction : Instruction {
  u32 line = 0;
  std::vector<u64> targets;  ///< Those that nvdisasm gave for an indirect branch.
};

/// Its instructions point into the Listing.
struct ListedFunction {
  u32 architecture = 0;
  std::vector<ListedInstruction> code;  ///< In the order of the text; no two share an address.
  /// The words of constant banks that the listing spells out, by bank and offset.
  std::map<u32, std::map<u32, u32>> banks;
  std::vector<std::string> notes;  ///< What the reader should be told, such as an edited line.
};

/// Every error is a CodeError that names the line.
class Listing {
 public:
  struct Function {
    std::string_view name;  ///< Empty for a fragment.
    std::optional<u32> architecture;
    std::span<const Statement> statements;
  };

  explicit Listing(std::string_view text);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  /// Those with any code. There is at least one, and a name comes once for each architecture.
  const std::vector<Function>& functions() const { return functions_; }

  /// The architecture is the function's heading's, else the one given, else that of its words.
  ListedFunction read(const Function& function, std::optional<u32> architecture) const;

 private:
  std::string text_;
  std::vector<Statement> statements_;
  std::vector<Function> functions_;
};

}  // namespace margay::sass
