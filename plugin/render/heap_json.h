// The JSON of `list`, `cycles`, `why` and `check`.
#pragma once

#include "heap/results.h"
#include "render/json.h"

namespace closure {

void renderHeap(Json &json, const heap::Census &census);
void renderHeap(Json &json, const heap::Cycles &cycles);
void renderHeap(Json &json, const heap::Holders &holders);
void renderHeap(Json &json, const heap::Findings &findings);

} // namespace closure
