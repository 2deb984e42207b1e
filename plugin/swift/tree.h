// A demangled name. The kinds are those of Swift's DemangleNodes.def, which `swift demangle
// --expand` prints. Nodes of the kind `Type` only wrap another, and are left out.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace closure::swift {

struct Tree {
  std::string kind;
  std::string text;
  uint64_t index = 0;
  std::vector<Tree> children;

  bool operator==(const Tree &) const = default;

  template <class... Kinds> bool is(const Kinds &...kinds) const {
    return ((kind == kinds) || ...);
  }
  bool isA(llvm::StringRef prefix) const { return llvm::StringRef(kind).starts_with(prefix); }

  /// These throw if there is no such child.
  const Tree &operator[](size_t position) const;
  const Tree &last() const { return (*this)[children.size() - 1]; }

  const Tree *child(llvm::StringRef childKind) const;
  /// This node or the first one below it, at any depth.
  const Tree *find(llvm::StringRef wantedKind) const;

  /// Reads the demangler's dump: a node a line, indented by two spaces a level.
  static Tree parse(llvm::StringRef dump);
};

/// A nominal type's tree without its generic arguments, at any level.
Tree unbound(const Tree &tree);

bool isNominal(const Tree &tree);

/// The module, then the name of each type that encloses the declaration, then its own.
std::vector<std::string> qualifiedName(const Tree &declaration);

} // namespace closure::swift
