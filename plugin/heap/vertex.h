// What is known of one piece of the heap, in four bytes that several threads may change at once.
#pragma once

#include "heap/pieces.h"

#include <llvm/ADT/STLExtras.h>

#include <atomic>

namespace closure::heap {

enum class Role : uint8_t {
  Untyped,
  Counted,
  /// Counted too, but only a reference to it gave its kind. Whoever found that traces it.
  CountedLate,
  /// An object that nothing counts. It is traced as a part of its owner, if one turns up.
  AwaitsOwner,
  Uncounted,
  Dead,
  Owned,
  Variable,
};

class Vertex {
public:
  Vertex() = default;
  /// `index` is the owner of an owned piece, and for any other the number of its kind.
  Vertex(Role role, uint32_t index, bool isPartial = false)
      : bits(index << 4 | (isPartial ? partialBit : 0) | static_cast<uint32_t>(role)) {}

  Role role() const { return static_cast<Role>(bits & 7); }
  bool isPartial() const { return bits & partialBit; }
  uint32_t index() const { return bits >> 4; }
  bool isCounted() const { return role() == Role::Counted || role() == Role::CountedLate; }

private:
  friend class Vertices;
  static constexpr uint32_t partialBit = 8;

  uint32_t bits = 0;
};

class Vertices {
public:
  Vertex operator[](NodeId node) const {
    return std::bit_cast<Vertex>(at(node).load(std::memory_order_acquire));
  }
  void set(NodeId node, Vertex vertex) { at(node).store(vertex.bits, std::memory_order_release); }
  /// False unless it has one of these roles.
  bool replaceIf(NodeId node, std::initializer_list<Role> roles, Vertex vertex) {
    for (Vertex seen = (*this)[node]; llvm::is_contained(roles, seen.role()); seen = (*this)[node])
      if (at(node).compare_exchange_strong(seen.bits, vertex.bits))
        return true;
    return false;
  }
  /// Returns what it was before.
  Vertex markPartial(NodeId node) {
    return std::bit_cast<Vertex>(at(node).fetch_or(Vertex::partialBit));
  }

  void prefetch(NodeId node) const { __builtin_prefetch(&words[node]); }

  NodeId size() const { return words.size(); }
  void resize(size_t nodes) { words.resize(nodes); }
  void reserve(size_t nodes) { words.reserve(nodes); }

private:
  std::atomic_ref<uint32_t> at(NodeId node) const { return std::atomic_ref(words[node]); }

  mutable LargeVector<uint32_t> words;
};

} // namespace closure::heap
