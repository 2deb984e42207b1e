// The text of `list`, `cycles`, `why` and `check`.
#pragma once

#include "heap/results.h"
#include "render/lines.h"

namespace closure {

void renderHeap(Lines &lines, const heap::Census &census);
void renderHeap(Lines &lines, const heap::Cycles &cycles);
void renderHeap(Lines &lines, const heap::Holders &holders);
void renderHeap(Lines &lines, const heap::Findings &findings);

/// `Socket`, or `closure at Socket.swift:12`
std::string holderOf(const heap::Step &step);
/// `global handlers`
std::string describeRoot(const heap::Root &root);
/// `[weak socket] at Socket.swift:12`
std::string describeFix(const heap::Step &step);

} // namespace closure
