// The objects of a process and the references between them. What an object owns outright, such as
// a vector's buffer, is part of its node.
#pragma once

#include "heap/results.h"
#include "heap/walker.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include <deque>
#include <map>
#include <set>

namespace closure::heap {

struct Edge {
  NodeId target;
  /// The same for the same field of the same type, and through the same closure.
  uint32_t label : 30;
  uint32_t passesClosure : 1;
  /// Not a counted reference for certain: a raw pointer, or found among untyped words.
  uint32_t isGuess : 1;

  static uint32_t labelOf(uint32_t way, const Site *through) { return mixLabel(way, through) >> 2; }
};

struct Instance {
  const Site *site;
  /// Where the closure value is stored. Zero if only its context was found.
  Address slot;
  Address context = 0;
  uint64_t bytes = 0;

  Storage storage = Storage::Heap;

  /// A lambda in no wrapper.
  bool standsAlone() const { return slot == 0 && site && site->type; }
  Listed listed() const {
    if (standsAlone())
      return {site->function, context, context, bytes, site->type};
    return {site ? site->function : Function(), slot ? std::optional(slot) : std::nullopt, context,
            bytes};
  }
};

struct GraphOptions {
  bool keepsEdges = true;
  bool checks = false;
  /// Called once for each live closure.
  std::function<void(const Instance &)> onClosure;
};

class Graph {
public:
  Graph(AddressSpace &space, const GraphOptions &options);

  /// The snapshot's pieces come first, then the variables.
  NodeId size() const { return nodes.size(); }
  bool isVariable(NodeId node) const { return node >= snapshot.size() && node != noNode; }
  const RootVariable &variableOf(NodeId node) const { return variables[node - snapshot.size()]; }

  llvm::ArrayRef<Edge> edgesOf(NodeId node) const {
    return {edges.data() + links[node].first, links[node].count};
  }
  /// For a search that knows which nodes it will take next. Their order is often no order in
  /// memory.
  void prefetch(llvm::ArrayRef<NodeId> upcoming) const {
    constexpr size_t ahead = 8;
    if (upcoming.size() <= 2 * ahead)
      return;
    __builtin_prefetch(&links[upcoming[2 * ahead]]);
    __builtin_prefetch(&nodes[upcoming[2 * ahead]]);
    __builtin_prefetch(edgesOf(upcoming[ahead]).data());
  }
  size_t edgeCount() const { return edges.size(); }
  size_t indexOf(const Edge &edge) const { return &edge - edges.data(); }

  /// Null for a piece that is not an object of a known type.
  const ObjectKind *kindOf(NodeId node) const { return kinds[nodes[node].kind]; }
  /// The kind of the live counted object that starts at `address`, or null.
  const ObjectKind *countedKindAt(Address address) const;
  bool isCounted(NodeId node) const { return nodes[node].role == Role::Counted; }
  bool isDead(NodeId node) const { return nodes[node].role == Role::Dead; }
  uint64_t strongCount(NodeId node) const { return counts[node]; }
  uint64_t bytesOf(NodeId node) const { return nodes[node].bytesOrOwner; }

  /// The node that the piece is a part of, which may be itself.
  NodeId ownerOf(NodeId node) const {
    return nodes[node].role == Role::Owned ? nodes[node].bytesOrOwner : node;
  }
  /// The variable or the owner of the allocation at `address`, or the piece that it lies in.
  NodeId holderOf(Address address) const;

  /// The words of a piece that have no known type.
  std::vector<AddressRange> untypedRanges(NodeId piece) const;
  bool hasUntypedWords(NodeId piece) const {
    return nodes[piece].isPartial || nodes[piece].role == Role::Untyped;
  }
  Storage storageAt(Address address) const;

  AddressSpace &space;
  Snapshot snapshot;
  /// Owned pieces that have untyped words.
  std::vector<NodeId> partlyTypedParts;
  /// Allocations in which a closure was only guessed at, or that nothing counts and hold one.
  std::vector<NodeId> doubtfulHolders;
  /// Objects that live on by themselves, as suspended tasks do.
  std::vector<NodeId> selfRooted;
  /// Closure values that may have a dead capture, and the captures of others that may.
  std::set<Address> suspectSlots;
  llvm::DenseSet<Address> suspectContexts;

private:
  class Builder;
  class Recogniser;

  enum class Role : uint8_t { Untyped, Counted, Uncounted, Dead, Owned, Variable };

  struct Vertex {
    /// An owned piece has no bytes of its own.
    uint32_t bytesOrOwner = 0;
    uint32_t kind : 24 = 0;
    Role role : 7 = Role::Untyped;
    bool isPartial : 1 = false;
    /// The first closure that was seen to use it as its context, counting from 1.
    uint32_t site = 0;
  };

  struct EdgeRange {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  LargeVector<Vertex> nodes;
  /// These three are filled only if edges are kept.
  LargeVector<uint32_t> counts;
  LargeVector<EdgeRange> links;
  LargeVector<Edge> edges;
  std::vector<const ObjectKind *> kinds{nullptr};
  /// For allocations whose type only a pointer to them gave.
  std::unordered_map<const Type *, ObjectKind> pointedKinds;
  std::vector<RootVariable> variables;
  /// The variables in memory, by their end.
  std::map<Address, NodeId> variableEnds;
};

} // namespace closure::heap
