// Pictures, in Graphviz's language.
#pragma once

#include "heap/results.h"

namespace closure {

std::string renderDot(const Value &value);
std::string renderDot(const heap::Cycles &cycles);
std::string renderDot(const heap::Holders &holders);

} // namespace closure
