// Picks single cycles out of a component that has several.
#pragma once

#include "heap/components.h"
#include "heap/naming.h"

namespace closure::heap {

/// Finds a short cycle through any edge of one component, in time that follows its length. It keeps
/// the shortest ways from one member to all others and back, and walks both until they meet.
class CycleTracer {
public:
  /// A heap may have a million small components, so one tracer's tables serve them all.
  void enter(const Graph &graph, const Component &entered);
  /// `closing` is one of the links.
  void cycleThrough(uint32_t closing, std::vector<Link> &cycle);

  /// The certain edges within the component.
  std::vector<Link> links;
  /// For each of them, whether it has been in a cycle.
  std::vector<bool> isCovered;

private:
  struct Mark {
    uint32_t round = 0;
    bool isAhead = false;
    size_t length = 0;
  };

  /// The node, if the other walk has been there.
  std::optional<uint32_t> arrive(uint32_t node, bool isAhead, size_t length);
  /// For each member, the link by which a search from the first member reaches it.
  void findWays(NodeId Link::*start, NodeId Link::*end, std::vector<uint32_t> &ways);

  const Component *component = nullptr;
  std::vector<uint32_t> fromRoot;
  std::vector<uint32_t> toRoot;
  std::vector<Mark> marks;
  uint32_t round = 0;
  /// The links of each member, as lists.
  std::vector<uint32_t> firstLinks;
  std::vector<uint32_t> nextLinks;
  std::vector<uint32_t> queue;
  std::vector<uint32_t> forwards;
  std::vector<uint32_t> backwards;
};

} // namespace closure::heap
