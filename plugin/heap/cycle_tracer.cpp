#include "heap/cycle_tracer.h"

namespace closure::heap {

void CycleTracer::enter(const Graph &graph, const Component &entered) {
  component = &entered;
  links.clear();
  entered.forEachEdge(graph, [&](NodeId member, const Edge &edge) {
    links.emplace_back(member, edge.target, &edge);
  });
  findWays(&Link::from, &Link::to, fromRoot);
  findWays(&Link::to, &Link::from, toRoot);
  marks.assign(entered.members.size(), {});
  isCovered.assign(links.size(), false);
  round = 0;
}

void CycleTracer::findWays(NodeId Link::*start, NodeId Link::*end, std::vector<uint32_t> &ways) {
  constexpr uint32_t none = UINT32_MAX;
  firstLinks.assign(component->members.size(), none);
  nextLinks.resize(links.size());
  for (uint32_t link = links.size(); link-- > 0;)
    nextLinks[link] = std::exchange(firstLinks[component->indexOf(links[link].*start)], link);
  ways.assign(component->members.size(), none);
  queue.assign(1, 0);
  for (size_t next = 0; next < queue.size(); ++next) {
    for (uint32_t link = firstLinks[queue[next]]; link != none; link = nextLinks[link]) {
      if (uint32_t node = component->indexOf(links[link].*end); node != 0 && ways[node] == none) {
        ways[node] = link;
        queue.push_back(node);
      }
    }
  }
}

std::optional<uint32_t> CycleTracer::arrive(uint32_t node, bool isAhead, size_t length) {
  if (marks[node].round == round)
    return node;
  marks[node] = {round, isAhead, length};
  return std::nullopt;
}

void CycleTracer::cycleThrough(uint32_t closing, std::vector<Link> &cycle) {
  ++round;
  backwards.clear();
  forwards.assign(1, closing);
  uint32_t ahead = component->indexOf(links[closing].to);
  uint32_t behind = component->indexOf(links[closing].from);
  marks[behind] = {round, false, 0};
  std::optional<uint32_t> met = arrive(ahead, true, 1);
  while (!met) {
    if (ahead != 0) {
      forwards.push_back(toRoot[ahead]);
      met = arrive(ahead = component->indexOf(links[forwards.back()].to), true, forwards.size());
    }
    if (!met && behind != 0) {
      backwards.push_back(fromRoot[behind]);
      behind = component->indexOf(links[backwards.back()].from);
      met = arrive(behind, false, backwards.size());
    }
  }
  const Mark &first = marks[*met];
  (first.isAhead ? forwards : backwards).resize(first.length);
  llvm::append_range(forwards, llvm::reverse(backwards));
  cycle.clear();
  for (uint32_t link : forwards) {
    cycle.push_back(links[link]);
    isCovered[link] = true;
  }
}

} // namespace closure::heap
