// Has LLVM read all of a unit's entries, as fast as it can.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

namespace closure {

/// The same as `unit.dies()`.
llvm::ArrayRef<llvm::DWARFDebugInfoEntry> entriesOf(llvm::DWARFUnit &unit);

/// The unit itself, or for split DWARF the one in the other file. Null if that is missing.
llvm::DWARFUnit *withEntries(llvm::DWARFUnit &unit);

} // namespace closure
