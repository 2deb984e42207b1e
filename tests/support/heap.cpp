#include "support/heap.h"

namespace live {

Json groupAt(const Json &census, const SourceLine &line) {
  for (const Json &group : census["groups"].elements())
    if (Function(group["function"]).source == line)
      return group;
  return {};
}

std::string route(const Json &cycleOrPath) {
  std::string text;
  for (const Json &edge : cycleOrPath["edges"].elements())
    text += (text.empty() ? "" : " ") + edge["via"].text();
  return text;
}

Json cycleVia(const Json &cycles, const std::string &wanted) {
  std::string others;
  for (const Json &cycle : cycles["cycles"].elements()) {
    if (route(cycle) == wanted)
      return cycle;
    others += "\n  " + route(cycle);
  }
  throw std::runtime_error("no cycle via '" + wanted + "' among:" + others);
}

Json findingAt(const Json &findings, const std::string &kind, const SourceLine &line) {
  for (const Json &finding : findings["findings"].elements())
    if (finding["kind"] == kind && Function(finding["function"]).source == line)
      return finding;
  return {};
}

} // namespace live
