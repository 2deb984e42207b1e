// A module's symbols, by address and by name.
#pragma once

#include "debuginfo/module.h"

#include <future>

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
  /// The same among those that other files can see, of which there are often far fewer.
  std::optional<Symbol> exported(llvm::StringRef name) const;

  /// Whether a question about an address would have to wait for another thread.
  bool isBusy() const {
    return zones.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  }

  /// Whether `text` is part of any symbol's name.
  bool mentions(llvm::StringRef text) const { return names.contains(text); }

  void forEach(llvm::function_ref<void(const Symbol &)> visit) const;

  /// Each one's `address` is its offset in a thread's block. No other question finds these.
  std::vector<Symbol> threadLocals() const;

private:
  using Entry = llvm::object::ELF64LE::Sym;

  /// The lowest and highest address in one section, among a run of entries. A linker lists the
  /// symbols of one object file together, so few zones reach over any one address.
  struct Zone {
    static constexpr size_t length = 512;

    size_t first;
    uint16_t section;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
  };

  std::vector<Zone> findZones() const;
  std::optional<Symbol> namedIn(llvm::ArrayRef<Entry> some, llvm::StringRef name) const;
  bool load(const llvm::object::ELF64LEObjectFile &file, unsigned sectionType);
  Symbol symbolOf(const Entry &entry) const;
  /// The entries with the greatest address that is not above `address`.
  std::vector<const Entry *> nearest(FileAddress address);

  llvm::ArrayRef<Entry> entries;
  llvm::StringRef names;
  std::vector<const Entry *> sorted;
  /// The local symbols come first.
  size_t locals = 0;
  std::shared_future<std::vector<Zone>> zones;
  size_t scanned = 0;
};

} // namespace closure
