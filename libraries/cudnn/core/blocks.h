// The memory of arrays. Large blocks are kept for later ones, up to 64 MiB in all, since malloc
// would give them back to the system, and new pages cost more than a pointwise operation does.
#pragma once

#include <cstddef>
#include <memory>

namespace margay::libraries::cudnn {

/// Its bytes have no values.
std::shared_ptr<void> allocateBlock(size_t bytes);

}  // namespace margay::libraries::cudnn
