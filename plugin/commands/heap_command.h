// What the commands that scan the heap have in common.
#pragma once

#include "commands/commands.h"
#include "host/process_space.h"
#include "render/heap_json.h"
#include "render/heap_text.h"

namespace closure {

class HeapCommand : public InspectingCommand {
protected:
  void declare(Options &options) override { declareJson(options); }

  /// Lets --address find a closure that was listed, where memory alone would not tell its type.
  static void remember(Session &session, const heap::Listed &listed) {
    if (listed.type)
      session.debuggee().listed[listed.context] = listed.type;
  }

  template <class Result> std::string report(const Result &result) const {
    return print([&](Json &json) { renderHeap(json, result); },
                 [&](Lines &lines) { renderHeap(lines, result); });
  }
};

/// Enough to show the different ways in which something is held.
constexpr uint32_t defaultPathCount = 5;

} // namespace closure
