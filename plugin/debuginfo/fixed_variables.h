// Finds globals, functions' static variables and thread-local ones, wherever they are declared.
// DWARF has no index of them that every compiler writes, and LLVM's own parses every unit and
// crashes on damage. So the raw bytes choose the units.
#pragma once

#include "debuginfo/module.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <unordered_map>

namespace closure {

using Die = llvm::DWARFDie;

class FixedVariables {
public:
  FixedVariables(llvm::DWARFContext &context, const llvm::object::ObjectFile &file)
      : context(context), file(file) {}

  /// The writable variable that has this address, if there is one.
  Die at(FileAddress start);

  /// Visits each thread-local variable with its offset in the file's block, a unit at a time, until
  /// `isDone`.
  void forEachThreadLocal(llvm::function_ref<void(Die, uint64_t)> visit,
                          llvm::function_ref<bool()> isDone);

private:
  void findMentions();

  llvm::DWARFContext &context;
  const llvm::object::ObjectFile &file;
  /// Each address, with a unit that may have a variable there. Sorted.
  std::optional<std::vector<std::pair<uint64_t, uint32_t>>> mentions;
  llvm::DenseSet<uint32_t> parsedUnits;
  std::unordered_map<uint64_t, Die> variables;
  std::optional<std::vector<llvm::DWARFUnit *>> threadLocalUnits;
};

} // namespace closure
