// The objects of a process and the references between them. What an object owns outright, such as
// a vector's buffer, is part of its node.
#pragma once

#include "heap/crew.h"
#include "heap/edges.h"
#include "heap/results.h"
#include "heap/snapshot.h"
#include "heap/vertex.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace closure::heap {

struct Instance {
  const Site *site;
  /// Where the closure value is stored. Zero if only its context was found.
  Address slot;
  Address context = 0;
  uint64_t bytes = 0;

  /// A lambda in no wrapper.
  bool standsAlone() const { return slot == 0 && site && site->type; }
  Listed listed() const {
    if (standsAlone())
      return {site->function, context, context, bytes, site->type};
    return {site ? site->function : Function(), slot ? std::optional(slot) : std::nullopt, context,
            bytes};
  }
};

/// The live closures of one site.
struct Tally {
  const Site *site = nullptr;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

/// Bytes that have an owner, in an allocation that has none.
struct PooledValue {
  AddressRange range;
  NodeId owner;
};

struct GraphOptions {
  bool keepsEdges = true;
  bool checks = false;
  /// Chooses the sites whose closures are wanted one by one, up to `maxListed` in all.
  std::function<bool(const Site &)> lists;
  uint64_t maxListed = 0;
};

class Graph {
public:
  Graph(AddressSpace &space, const GraphOptions &options);

  /// The snapshot's pieces come first, then the variables.
  NodeId size() const { return nodes.size(); }
  bool isVariable(NodeId node) const { return node >= snapshot.size() && node != noNode; }
  const RootVariable &variableOf(NodeId node) const { return variables[node - snapshot.size()]; }

  Edges edgesOf(NodeId node) const { return edges.of(node); }
  /// For a search that knows which nodes it will take next. Their order is often no order in
  /// memory.
  void prefetch(llvm::ArrayRef<NodeId> upcoming) const {
    constexpr size_t ahead = 8;
    if (upcoming.size() <= 2 * ahead)
      return;
    edges.prefetch(upcoming[2 * ahead]);
    __builtin_prefetch(edgesOf(upcoming[ahead]).first);
  }
  uint64_t edgeCount() const { return edges.count(); }

  /// Null for a piece that is not an object of a known type.
  const ObjectKind *kindOf(NodeId node) const { return kindOf(nodes[node]); }
  /// The kind of a live counted object. Null for any other node, and for none.
  const ObjectKind *countedKindOf(NodeId node) const {
    return node != noNode && isCounted(node) ? kindOf(node) : nullptr;
  }
  bool isCounted(NodeId node) const { return nodes[node].isCounted(); }
  bool isDead(NodeId node) const { return nodes[node].role() == Role::Dead; }
  /// No more than INT32_MAX, which is also that of an immortal object.
  uint64_t strongCount(NodeId node) const;
  /// The strong references to a counted object that neither an object nor a variable was found to
  /// hold.
  uint32_t unexplained(NodeId node) const { return std::max(unheld[node], 0); }
  /// The certain edges to a counted object. A variable may borrow its reference, so there can be
  /// more than its count.
  uint64_t edgesTo(NodeId node) const { return strongCount(node) - unheld[node]; }
  /// With all that it owns.
  uint64_t bytesOf(NodeId node) const { return uint64_t{ownBytesOf(node)} + ownedBytes[node]; }

  /// The node that the piece is a part of, which may be itself.
  NodeId ownerOf(NodeId node) const {
    Vertex vertex = nodes[node];
    return vertex.role() == Role::Owned ? vertex.index() : node;
  }
  /// The variable or the owner of the allocation at `address`, or the piece that it lies in.
  NodeId holderOf(Address address) const;

  /// The words of a piece that have no known type.
  std::vector<AddressRange> untypedRanges(NodeId piece) const;
  bool hasUntypedWords(NodeId piece) const {
    Vertex vertex = nodes[piece];
    return vertex.isPartial() || vertex.role() == Role::Untyped;
  }
  Storage storageAt(Address address) const;

  AddressSpace &space;
  mutable Crew crew;
  Coverage coverage;
  /// For the command's thread.
  Snapshot snapshot;

  std::vector<Tally> tallies;
  /// The closures that the options asked for.
  std::vector<Instance> listed;
  /// Those that may have a dead capture. Some have only their slot.
  std::vector<Instance> suspects;
  /// Only if edges are kept.
  std::vector<PooledValue> pooledValues;
  /// Owned pieces that have untyped words.
  std::vector<NodeId> partlyTypedParts;
  /// Allocations in which a closure was only guessed at, or that nothing counts and hold one.
  std::vector<NodeId> doubtfulHolders;
  /// Objects that live on by themselves, as suspended tasks do.
  std::vector<NodeId> selfRooted;

private:
  class Builder;
  class Recogniser;
  class Recorder;

  static constexpr uint32_t maxKinds = 1 << 20;

  /// The allocator rounds up by less than its smallest chunk. Any more is storage at the end.
  static bool hasTail(const ObjectKind &kind, uint32_t size) {
    return kind.size != 0 && size - kind.size >= ChunkHeader::minSize;
  }

  const ObjectKind *kindOf(Vertex vertex) const {
    return vertex.role() == Role::Owned || vertex.index() == 0 ? nullptr : kinds[vertex.index()];
  }

  uint32_t ownBytesOf(NodeId node) const {
    Vertex vertex = nodes[node];
    const ObjectKind *kind = kindOf(vertex);
    if (!kind)
      return 0;
    bool fillsIt = kind->size == 0 || (vertex.isPartial() && hasTail(*kind, snapshot.sizeOf(node)));
    return fillsIt ? snapshot.sizeOf(node) : kind->size;
  }

  /// The number of a kind, counting from 1. For the command's thread.
  uint32_t numberOf(const ObjectKind &kind);

  Vertices nodes;
  /// These three are filled only if edges are kept.
  EdgeTable edges;
  LargeVector<int32_t> unheld;
  LargeVector<uint32_t> ownedBytes;
  /// It never moves, since other threads read it while it grows.
  std::unique_ptr<const ObjectKind *[]> kinds =
      std::make_unique_for_overwrite<const ObjectKind *[]>(maxKinds);
  llvm::DenseMap<const ObjectKind *, uint32_t> kindNumbers;
  /// For allocations whose type only a pointer to them gave.
  std::unordered_map<const Type *, ObjectKind> pointedKinds;
  std::vector<RootVariable> variables;
  /// The variables in memory, by their end.
  std::map<Address, NodeId> variableEnds;
};

} // namespace closure::heap
