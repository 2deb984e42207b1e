#include "commands/commands.h"
#include "core/tree.h"
#include "host/dead_captures.h"
#include "render/text.h"

namespace closure {
namespace {

class Show final : public InspectingCommand {
  void declare(Options &options) override {
    InspectingCommand::declare(options);
    declareLimits(options);
  }

  std::string inspect(Session &session, Finder &finder) override {
    std::vector<Slot> slots = subjects.empty() ? finder.closuresInFrame() : std::vector<Slot>();
    for (const Subject &subject : subjects)
      slots.push_back(finder.find(subject));
    std::vector<Value> values;
    values.reserve(slots.size());
    for (const Slot &slot : slots)
      values.push_back(decode(slot, finder.reader));
    if (subjects.size() == 1 && !values[0].unavailable.empty() && !values[0].object &&
        !values[0].mode)
      fail("cannot show '{0}': {1}", values[0].name, values[0].unavailable);
    Fates fates(session.debuggee());
    for (Value &value : values)
      fates.mark(value);
    markSharedBoxes(values);
    return print(
        [&](Json &json) { json.values("values", values); },
        [&](Lines &lines) {
          if (values.empty())
            lines.add(0,
                      {"No variable of this frame is a closure. Name a value to look inside it."});
          for (const Value &value : values)
            renderValue(lines, value);
        });
  }
};

} // namespace

const CommandInfo showCommand{"show",
                              "Show a closure's body, context and captures. With no WHAT, every "
                              "closure among the frame's variables.",
                              "closure show [-j] [-A] [-D N] [WHAT...]",
                              R"(  (lldb) closure show tick
  tick: () -> Int
    body     closure #1 in Clock.start(step:) at Clock.swift:14
    context  0x55555556b2a0  32 bytes on the heap, strong 2
    captures
      var total: Int = 25         box 0x55555556b280, strong 1
      let step: Int = 15
)",
                              makeCommand<Show>};

} // namespace closure
