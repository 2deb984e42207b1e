// Whether a line table's header is safe to give to LLVM.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

namespace closure {

/// Where the unit's line table starts. Empty if it has none, or one whose header would make LLVM
/// crash or never return.
std::optional<uint64_t> soundLineTableOf(llvm::DWARFUnit &unit);

} // namespace closure
