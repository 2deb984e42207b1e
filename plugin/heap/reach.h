// The paths from the roots to each object.
#pragma once

#include "heap/naming.h"

namespace closure::heap {

/// Searches outwards from the roots, breadth first. References that are certain are all followed
/// before the first guess, and a guess leads only to an object with a reference to spare.
class Reach {
public:
  /// The search does not go on through `goal`, and stops once it has `wanted` ways to it.
  Reach(const Graph &graph, NodeId goal = noNode, size_t wanted = 1);

  bool reaches(NodeId node) const { return parents[node] != 0; }
  /// And not only from a bare word of a stack or a register that may well be stale.
  bool reachesFirmly(NodeId node) const { return reaches(node) && !isLoose[node]; }
  /// Whether a few steps of any kind lead from one to the other.
  bool isNear(NodeId from, NodeId to) const;

  /// Whether a variable leads to the goal without any guess.
  bool isCertain = false;

  struct Way {
    Root root;
    bool rootIsGuess = false;
    std::vector<Link> links;
  };

  /// One for each holder of the goal that a root reaches, the most certain first.
  std::vector<Way> ways() const;

private:
  bool isDone() const { return goal != noNode && (arrivals.size() >= wanted || awaited == 0); }
  uint64_t referencesFromBehind() const;
  void start(NodeId node);
  void spread(bool guesses);
  void follow(NodeId from, NodeId to, bool isGuess);
  void arrive(NodeId from, NodeId to, bool isGuess);
  void followLiveWords();
  void followIntrusiveLinks();
  void startFromOutside(llvm::function_ref<bool(Address)> isWanted);
  bool mayGuess(NodeId node) const;
  void forEachGuess(NodeId node, llvm::function_ref<void(Address slot, NodeId target)> visit) const;
  NodeId guessedTarget(uint64_t word) const;
  Link linkBetween(NodeId from, NodeId to) const;
  bool isRegister(NodeId node) const { return node >= graph.size(); }

  const Graph &graph;
  NodeId goal;
  size_t wanted;
  /// The references to the goal that the search may still come to.
  uint64_t awaited = UINT64_MAX;
  /// Counting from 1. A root is its own parent. Registers are numbered after the graph's nodes.
  LargeVector<NodeId> parents;
  std::vector<bool> isLoose;
  bool isOnLooseGround = false;
  /// Raw pointers into objects whose references are all explained. They are the last resort.
  std::vector<std::pair<NodeId, NodeId>> intrusiveLinks;
  std::vector<RootRegister> registers;
  LargeVector<NodeId> queue;
  size_t next = 0;
  /// The nodes that were reached for certain, and from which a guess may lead on.
  std::vector<NodeId> guessers;
  std::vector<NodeId> arrivals;
  uint32_t guessedArrivals = 0;
  /// The owned pieces of each node that have untyped words.
  llvm::DenseMap<NodeId, llvm::SmallVector<NodeId, 2>> partlyTyped;
};

} // namespace closure::heap
