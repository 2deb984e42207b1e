// A module's DWARF. Only the compile units that a question touches are parsed.
#pragma once

#include "debuginfo/fixed_variables.h"
#include "debuginfo/module.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>

namespace closure {

class DebugInfo {
public:
  explicit DebugInfo(const llvm::object::ObjectFile &file);

  bool isEmpty() { return context->getNumCompileUnits() == 0; }
  llvm::DWARFContext &dwarf() { return *context; }
  FixedVariables &fixedVariables() { return fixed; }

  /// The unit whose code covers `address`. For split DWARF, the unit in the other file.
  llvm::DWARFUnit *unitAt(FileAddress address);

  /// The machine function that covers `address`: never an inlined one.
  Die functionAt(FileAddress address);

  /// The functions that `unit` defines, in order, including those that exist only inlined.
  llvm::ArrayRef<Die> definitionsIn(llvm::DWARFUnit &unit) { return indexOf(unit).definitions; }

  /// The functions of `unit` with this linkage name, including those that exist only inlined.
  llvm::ArrayRef<Die> functionsNamed(llvm::DWARFUnit &unit, llvm::StringRef linkageName);

  /// The variables of `unit` that have this name and a fixed address, outside any function.
  llvm::ArrayRef<Die> globalsNamed(llvm::DWARFUnit &unit, llvm::StringRef name);
  std::vector<Die> globalsNamed(llvm::StringRef name);

  /// Visits the units in order, until `visit` returns true.
  void findUnit(llvm::function_ref<bool(llvm::DWARFUnit &)> visit);

  /// Visits the definitions of classes with this name, template arguments aside, until `visit`
  /// returns true.
  void findClass(llvm::StringRef identifier, llvm::function_ref<bool(Die)> visit);

private:
  /// Where a piece of a function's code begins.
  struct Piece {
    uint64_t begin;
    size_t definition;

    auto operator<=>(const Piece &) const = default;
  };

  struct Unit {
    llvm::DWARFUnit *unit;
    /// Read when it is first needed.
    std::optional<llvm::DWARFAddressRangesVector> code;
    uint64_t end = 0;
  };

  struct UnitIndex {
    std::vector<Die> definitions;
    std::vector<Piece> code;
    llvm::DenseMap<llvm::StringRef, llvm::SmallVector<Die, 1>> functions;
    llvm::DenseMap<llvm::StringRef, llvm::SmallVector<Die, 1>> globals;
  };

  const UnitIndex &indexOf(llvm::DWARFUnit &unit);

  std::unique_ptr<llvm::DWARFContext> context;
  FixedVariables fixed;
  std::vector<Unit> units;
  std::unordered_map<llvm::DWARFUnit *, UnitIndex> indexes;
  std::unordered_map<llvm::DWARFUnit *, llvm::DenseMap<llvm::StringRef, llvm::SmallVector<Die, 1>>>
      classes;
};

} // namespace closure
