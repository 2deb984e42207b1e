#include "debuginfo/entries.h"

namespace closure {
namespace {

using EntryTable = std::vector<llvm::DWARFDebugInfoEntry>;

EntryTable &tableOf(llvm::DWARFUnit &unit);

/// LLVM keeps the table private, but an explicit instantiation may name any member.
template <EntryTable llvm::DWARFUnit::*table> struct TableAccess {
  friend EntryTable &tableOf(llvm::DWARFUnit &unit) { return unit.*table; }
};
template struct TableAccess<&llvm::DWARFUnit::DieArray>;

} // namespace

llvm::ArrayRef<llvm::DWARFDebugInfoEntry> entriesOf(llvm::DWARFUnit &unit) {
  // LLVM makes room for entries of 14 bytes. Clang's DWARF 5 has about 6, and growing the table
  // takes longer than reading them. Room that is never touched costs nothing.
  constexpr uint64_t smallEntry = 5;
  EntryTable &table = tableOf(unit);
  if (table.size() <= 1)
    table.reserve(unit.getLength() / smallEntry);
  unit.dies();
  return table;
}

llvm::DWARFUnit *withEntries(llvm::DWARFUnit &unit) {
  llvm::DWARFDie root = unit.getNonSkeletonUnitDIE();
  return root ? root.getDwarfUnit() : nullptr;
}

} // namespace closure
