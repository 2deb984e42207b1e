// Names the references of a chain. The graph keeps no names, so each object is traced again.
#pragma once

#include "heap/graph.h"

namespace closure::heap {

struct Link {
  NodeId from;
  NodeId to;
  /// Null if the reference is a word of no known type.
  const Edge *edge = nullptr;
  /// For such a word, where it is.
  Address slot = 0;
};

struct Chain {
  std::vector<Step> steps;
  /// The capture that is best to weaken, if the chain passes one.
  std::optional<size_t> breakAt;
};

/// `endsAtClosure` is set if the last link's closure is the goal, and not what that captures.
Chain nameChain(const Graph &graph, llvm::ArrayRef<Link> links, bool endsAtClosure = false);

/// The steps from `node` to the allocation or the closure at `part`, which is a part of it.
std::vector<Step> nameWithin(const Graph &graph, NodeId node, Address part, bool isClosure);

/// The closure that an instance stands for, as a slot that can be opened.
std::optional<Slot> slotOf(AddressSpace &space, const Instance &instance);

} // namespace closure::heap
