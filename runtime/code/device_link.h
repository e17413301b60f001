// Programs built with -rdc=true. nvlink keeps only machine code, and lists the inputs that it had.
#pragma once

#include "runtime/code/binary.h"

namespace margay::runtime {

using LinkParts = std::span<const std::span<const std::byte>>;

/// The PTX of the parts, linked. Empty if there is none, or if one is to run as machine code.
/// Throws CodeError, and Error after a message.
std::string linkPtxOf(LinkParts parts, const std::string& name, const LoadOptions& options);

/// What is to run of nvlink's result, `whole`, which must outlive it. Throws CodeError.
std::shared_ptr<Binary> readDeviceLink(std::span<const std::byte> whole, LinkParts parts,
                                       const std::string& name, LoadOptions options);

}  // namespace margay::runtime
