// A module's symbols, by address and by name.
#pragma once

#include "debuginfo/module.h"

namespace closure {

struct Symbol {
  llvm::StringRef name;
  FileAddress address;
  uint64_t size;
};

class SymbolTable {
public:
  /// Takes the fullest table that either file has.
  SymbolTable(const llvm::object::ELF64LEObjectFile &file,
              const llvm::object::ELF64LEObjectFile &debugFile);

  /// Every function or variable that starts exactly here. Folded functions share an address.
  std::vector<Symbol> at(FileAddress address);
  std::optional<Symbol> containing(FileAddress address);
  std::optional<Symbol> named(llvm::StringRef name) const;

  /// Whether `text` is part of any symbol's name.
  bool mentions(llvm::StringRef text) const { return names.contains(text); }

  void forEach(llvm::function_ref<void(const Symbol &)> visit) const;

private:
  using Entry = llvm::object::ELF64LE::Sym;

  bool load(const llvm::object::ELF64LEObjectFile &file, unsigned sectionType);
  Symbol symbolOf(const Entry &entry) const;
  /// The entries with the greatest address that is not above `address`.
  std::vector<const Entry *> nearest(FileAddress address);

  llvm::ArrayRef<Entry> entries;
  llvm::StringRef names;
  std::vector<const Entry *> sorted;
  unsigned scans = 0;
};

} // namespace closure
