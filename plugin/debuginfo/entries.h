// Has LLVM read all of a unit's entries, as fast as it can.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

namespace closure {

/// The same as `unit.dies()`.
llvm::ArrayRef<llvm::DWARFDebugInfoEntry> entriesOf(llvm::DWARFUnit &unit);

} // namespace closure
