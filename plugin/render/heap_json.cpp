#include "render/heap_json.h"

namespace closure {
namespace {

void addCoverage(Json &json, const heap::Coverage &coverage) {
  json.attributeObject("coverage", [&] {
    json.attribute("complete", coverage.gaps.empty());
    json.texts("gaps", coverage.gaps);
    json.attribute("bytes", coverage.bytes);
    json.attribute("allocations", coverage.allocations);
    json.attribute("untyped_allocations", coverage.untyped);
  });
}

void addEdges(Json &json, const std::vector<heap::Step> &steps) {
  json.objects("edges", steps, [&](const heap::Step &step) {
    json.address("from", step.from);
    json.text("via", step.via);
    if (step.function)
      json.function("function", *step.function);
    else
      json.text("type", step.type == "memory" ? "" : step.type);
    json.attribute("guess", step.isGuess);
    if (step.omitted > 0)
      json.attribute("omitted", step.omitted);
  });
}

void addInstance(Json &json, const heap::Listed &listed) {
  json.address("address", listed.address);
  json.address("context", listed.context);
}

} // namespace

void renderHeap(Json &json, const heap::Census &census) {
  json.objects("groups", census.groups, [&](const heap::Group &group) {
    json.function("function", group.function);
    json.attribute("count", group.count);
    json.attribute("bytes", group.bytes);
    json.attribute("change", group.change);
  });
  if (census.instances)
    json.objects("instances", *census.instances, [&](const heap::Listed &listed) {
      addInstance(json, listed);
      json.attribute("bytes", listed.bytes);
    });
  addCoverage(json, census.coverage);
}

void renderHeap(Json &json, const heap::Cycles &cycles) {
  json.objects("cycles", cycles.cycles, [&](const heap::Cycle &cycle) {
    json.attribute("count", cycle.count);
    json.attribute("bytes", cycle.bytes);
    json.attribute("leaked", cycle.isLeaked);
    if (cycle.endsWithTask)
      json.attribute("ends_with_task", true);
    addEdges(json, cycle.steps);
    if (cycle.breakAt)
      json.attributeObject("fix", [&] {
        const heap::Step &step = cycle.steps[*cycle.breakAt];
        json.attribute("edge", *cycle.breakAt);
        json.function("function", *step.function);
        json.text("capture", step.via);
        json.text("advice", step.advice);
      });
  });
  addCoverage(json, cycles.coverage);
}

void renderHeap(Json &json, const heap::Holders &holders) {
  json.address("address", holders.address);
  if (holders.strong) {
    json.attribute("strong", *holders.strong);
    json.attribute("found", holders.found);
    json.attribute("leaked", holders.isLeaked);
  }
  json.objects("paths", holders.paths, [&](const heap::Path &path) {
    json.attributeObject("root", [&] {
      json.text("kind", path.root.kind);
      json.text("name", path.root.name);
      json.textIfAny("place", path.root.place);
    });
    json.attribute("guess", path.isGuess);
    addEdges(json, path.steps);
  });
  if (holders.isCut)
    json.attribute("truncated", true);
  addCoverage(json, holders.coverage);
}

void renderHeap(Json &json, const heap::Findings &findings) {
  json.objects("findings", findings.findings, [&](const heap::Finding &finding) {
    json.text("kind", finding.kind);
    json.function("function", finding.function);
    json.text("capture", finding.capture);
    json.text("message", finding.message);
    json.attribute("count", finding.count);
    addInstance(json, finding.example);
  });
  addCoverage(json, findings.coverage);
}

} // namespace closure
