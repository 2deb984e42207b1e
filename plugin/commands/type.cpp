#include "commands/commands.h"
#include "render/text.h"

namespace closure {
namespace {

class ShowType final : public InspectingCommand {
  std::string inspect(Session &, Finder &finder) override {
    Value value = finder.reader.open(finder.find(onlySubject())).value;
    if (!value.signature && !value.unavailable.empty())
      fail("cannot read '{0}': {1}", value.name, value.unavailable);
    if (!value.signature && value.closure && value.closure->language != "swift" &&
        !value.closure->notes.empty())
      fail("nothing records the type of '{0}': {1}", value.name, value.closure->notes[0]);
    if (!value.signature && value.isCallable)
      fail("nothing records the type of '{0}'. Name a variable that holds it, in a build with -g",
           value.name);
    if (!value.signature)
      fail("'{0}' is not a closure or a function type: its type is {1}. Try `closure show` to see "
           "what it holds",
           value.name, value.type);
    return print([&](Json &json) { json.signature("type", *value.signature); },
                 [&](Lines &lines) { renderSignature(lines, value.name, *value.signature); });
  }
};

} // namespace

const CommandInfo typeCommand{"type", "Show a function type's parameters, result and flags.",
                              "closure type [-j] WHAT",
                              R"(  (lldb) closure type load
  load: (String) async throws -> Int
    parameter   String
    result      Int
    throws      yes
    async       yes
    escaping    yes
    Sendable    no
    convention  swift
)",
                              makeCommand<ShowType>};

} // namespace closure
