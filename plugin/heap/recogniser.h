// Gives allocations their kinds, first of all those that describe themselves.
#pragma once

#include "heap/graph.h"

namespace closure::heap {

/// One for each thread.
class Graph::Recogniser {
public:
  /// Call on the command's thread. `memory` is that of the thread that will use it.
  Recogniser(Graph &graph, ScannedMemory &memory, bool keepsCounts);

  /// For a live piece that no other thread is looking at.
  void recognise(NodeId piece);
  /// For an untyped piece. False if it turns out not to be a live object of this kind.
  bool assign(NodeId piece, const ObjectKind &kind);

  /// The number of live objects that are one closure's context.
  uint64_t contexts = 0;

private:
  struct Reading {
    Vertex vertex;
    int32_t count = 0;
  };

  /// What an object's first word tells.
  struct Clue {
    uint64_t first = 0;
    uint32_t number = 0;
    bool hasVarieties = false;
  };

  uint32_t kindAt(Address address);
  Clue clueFrom(Address address, uint64_t first);
  uint32_t askLanguages(Address address);
  Reading read(NodeId piece, uint32_t number);

  Graph &graph;
  ScannedMemory &memory;
  const Snapshot snapshot;
  bool keepsCounts;
  std::vector<Language *> languages;
  std::vector<Language *> runTimeLanguages;
  /// By the hash of the word.
  std::array<Clue, 1024> recentClues;
};

} // namespace closure::heap
