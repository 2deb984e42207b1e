#include "heap/survey.h"

#include "heap/census.h"
#include "heap/cycles.h"

namespace closure::heap {

Survey takeSurvey(AddressSpace &space, FateOf fateOf) {
  Graph graph(space, {.checks = true});
  return {censusOf(graph), findCycles(graph), findDeadCaptures(graph, fateOf)};
}

} // namespace closure::heap
