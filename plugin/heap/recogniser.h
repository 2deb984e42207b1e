// Gives allocations their kinds, first of all those that describe themselves.
#pragma once

#include "core/cached.h"
#include "heap/graph.h"

#include <llvm/ADT/BitVector.h>

namespace closure::heap {

class Graph::Recogniser {
public:
  /// The languages are given `tracer` with each question.
  Recogniser(Graph &graph, Tracer &tracer, bool keepsCounts);

  void recogniseAll();
  /// False if the piece turns out not to be a live object of this kind.
  bool assign(NodeId piece, const ObjectKind &kind);

  /// Pieces that may have words of no known type. This spares the search a look at every node.
  llvm::BitVector mayBeUntyped;
  /// Objects that nothing counts, and that have not been traced.
  llvm::BitVector awaitsOwner;
  /// The number of live objects that are one closure's context.
  uint64_t contexts = 0;

private:
  class Worker;

  uint32_t indexOf(const ObjectKind &kind);
  uint32_t askLanguages(Address address, uint64_t first);

  Graph &graph;
  Tracer &tracer;
  bool keepsCounts;
  std::vector<Language *> languages;
  std::vector<Language *> runTimeLanguages;
  /// Zero for a word that starts no object.
  WordMap<uint32_t> kindsByFirstWord;
  llvm::DenseMap<const ObjectKind *, uint32_t> kindIndices;
  /// Pieces whose first word had not been seen before.
  llvm::BitVector unasked;
};

} // namespace closure::heap
