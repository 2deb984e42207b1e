#include "heap/survey.h"

#include "heap/census.h"
#include "heap/cycles.h"

namespace closure::heap {

Survey takeSurvey(AddressSpace &space, FateOf fateOf) {
  CensusTaker taker;
  std::deque<Instance> instances;
  Graph graph(space, {.checks = true, .onClosure = [&](const Instance &instance) {
                        taker.add(instance);
                        instances.push_back(instance);
                      }});
  Findings findings = findDeadCaptures(graph, std::move(instances), fateOf);
  return {taker.finish(graph.snapshot.coverage), findCycles(graph), std::move(findings)};
}

} // namespace closure::heap
