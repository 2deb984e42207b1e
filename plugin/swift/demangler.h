// The toolchain's libswiftDemangle. Its nodes differ in layout and numbering between releases, so
// they cross into the plugin only as text.
#pragma once

#include "swift/tree.h"

#include <llvm/ADT/StringMap.h>

#include <functional>
#include <memory>

namespace closure::swift {

/// What a symbolic reference inside a mangled type stands for: a node of this kind, whose index is
/// an address.
struct SymbolicReference {
  const char *kind;
  uint64_t address;
  bool isType;
};

class Demangler {
public:
  /// Given the byte that marks a reference, the position of its four bytes in the name, and the
  /// offset that they hold.
  using Resolver =
      std::function<SymbolicReference(uint8_t marker, size_t position, int32_t offset)>;

  /// Throws if the library cannot be loaded.
  explicit Demangler(const std::string &path);
  Demangler(const Demangler &) = delete;
  Demangler &operator=(const Demangler &) = delete;
  ~Demangler();

  static bool isMangled(llvm::StringRef symbol) { return symbol.starts_with("$s"); }

  /// The `Global` node of a symbol. Throws if it cannot be read.
  const Tree &symbol(llvm::StringRef name);

  /// A type as reflection records spell it: with no prefix, and with symbolic references.
  Tree type(llvm::StringRef mangled, const Resolver &resolve);

  /// `closure #1 in Clock.start(step:)`
  std::string display(llvm::StringRef name) const;

private:
  struct Library;

  void *createNode(const SymbolicReference &reference);
  Tree take(void *node);

  std::unique_ptr<Library> library;
  llvm::StringMap<Tree> symbols;
};

} // namespace closure::swift
