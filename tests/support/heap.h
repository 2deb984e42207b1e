// The answers of the heap commands, in forms that compare with what a test writes.
#pragma once

#include "support/stop.h"

namespace live {

/// The group of `closure list` for one line, or an absent one.
Json groupAt(const Json &census, const SourceLine &line);

/// The `via` of each edge of a cycle or a path, joined by spaces.
std::string route(const Json &cycleOrPath);

/// The cycle with this route. Throws if there is none.
Json cycleVia(const Json &cycles, const std::string &wanted);

/// The finding of this kind for the closure at `line`, or an absent one.
Json findingAt(const Json &findings, const std::string &kind, const SourceLine &line);

} // namespace live
