// The graph's edges. Those of one node lie together, and each thread writes to rooms of its own.
#pragma once

#include "heap/pieces.h"

#include <memory>
#include <mutex>

namespace closure::heap {

struct Edge {
  NodeId target;
  /// The same for the same field of the same type, and through the same closure.
  uint32_t label : 28;
  uint32_t passesClosure : 1;
  /// Not a counted reference for certain: a raw pointer, or found among untyped words.
  uint32_t isGuess : 1;
  /// The guess is a raw pointer, so it is no strong reference even if it is right.
  uint32_t isBorrowed : 1;
  uint32_t isLast : 1;

  /// The node's next edge, or null.
  const Edge *next() const { return isLast ? nullptr : this + 1; }
};

/// The edges of one node. It is its own iterator.
struct Edges {
  const Edge *first;

  bool empty() const { return !first; }
  Edges begin() const { return *this; }
  static Edges end() { return {}; }
  const Edge &operator*() const { return *first; }
  void operator++() { first = first->next(); }
  bool operator==(const Edges &) const = default;
};

class EdgeTable {
public:
  class Writer;

  void resize(size_t nodes) { firsts.resize(nodes); }
  void reserve(size_t nodes) { firsts.reserve(nodes); }
  /// No fewer than there are.
  uint64_t count() const { return uint64_t{roomCount} * roomSize; }

  Edges of(NodeId node) const { return {firsts[node] == 0 ? nullptr : at(firsts[node])}; }
  void prefetch(NodeId node) const { __builtin_prefetch(&firsts[node]); }

private:
  static constexpr uint32_t roomSize = 1 << 16;
  static constexpr uint32_t maxRooms = UINT32_MAX / roomSize;

  Edge *at(uint32_t index) const { return rooms[index / roomSize] + (index % roomSize); }
  /// The index of the first of `count` edges that lie together, which is a multiple of `roomSize`.
  uint32_t addRooms(uint64_t count);

  /// For each node, the index of its first edge, or zero.
  LargeVector<uint32_t> firsts;
  std::unique_ptr<Edge *[]> rooms = std::make_unique_for_overwrite<Edge *[]>(maxRooms);

  /// Guards the members after it.
  std::mutex mutex;
  /// The first is left out, so that no edge has the index zero.
  uint32_t roomCount = 1;
  std::vector<LargeVector<Edge>> storage;
};

class EdgeTable::Writer {
public:
  explicit Writer(EdgeTable &table) : table(table) {}

  void add(NodeId from, Edge edge) {
    if (from != node) {
      finish();
      node = from;
      if (isRevisiting)
        takeAlong();
    }
    push(edge);
  }

  /// The last node's edges can be read only after this.
  void finish() {
    if (node == noNode)
      return;
    if (next - first >= orderedCount) [[unlikely]]
      orderByTarget();
    next[-1].isLast = true;
    table.firsts[std::exchange(node, noNode)] = index;
    index += next - std::exchange(first, next);
  }

  /// Set once a node may be visited a second time.
  bool isRevisiting = false;

private:
  static constexpr ptrdiff_t orderedCount = 8192;

  void takeAlong();
  void orderByTarget();
  void push(Edge edge) {
    if (next == end) [[unlikely]]
      moveToLargerRoom();
    *next++ = edge;
  }
  void moveToLargerRoom();

  EdgeTable &table;
  NodeId node = noNode;
  /// Of `first`, which is the first edge of `node`.
  uint32_t index = 0;
  Edge *first = nullptr;
  Edge *next = nullptr;
  Edge *end = nullptr;
  /// Rooms grow, so that a small heap touches no huge page and a large one no small page.
  uint64_t nextSize = roomSize;
};

} // namespace closure::heap
