// Puts a plugin between a grid and its runners.
#pragma once

#include <memory>

#include "runtime/grid/grid_plan.h"

namespace margay::runtime {

/// Tells the device's plugin that a grid starts, and gives the plan code whose runners report to
/// it. That code is the result, which must last until the grid ends. Null if there is no plugin.
std::unique_ptr<KernelCode> watchGrid(const Device& device, GridPlan& plan);

}  // namespace margay::runtime
