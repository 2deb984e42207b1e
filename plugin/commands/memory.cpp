#include "commands/commands.h"
#include "render/text.h"

namespace closure {
namespace {

class ExplainMemory final : public InspectingCommand {
  void declare(Options &options) override {
    InspectingCommand::declare(options);
    declareLimits(options);
  }

  std::string inspect(Session &, Finder &finder) override {
    std::vector<WordRegion> regions = explainWords(finder.find(onlySubject()), finder.reader);
    return print([&](Json &json) { json.words(regions); },
                 [&](Lines &lines) { renderWords(lines, regions); });
  }
};

} // namespace

const CommandInfo memoryCommand{
    "memory", "Show the words of a value and of what it points to, each with its meaning.",
    "closure memory [-j] [-A] [-D N] WHAT",
    R"(  (lldb) closure memory fn
  fn: () -> Int  (size 16, stride 16, alignment 8)
  0x7fffffffe3d0  0x00005555555560f0  function   partial apply for plus() in getFn()
  0x7fffffffe3d8  0x000055555556b2a0  context
  box  (24 bytes)
  0x55555556b2a0  0x000055555555ad08  metadata   box
  0x55555556b2a8  0x0000000000000003  refcounts  strong 1, unowned 0, weak 0
  0x55555556b2b0  0x000000000000000b  num        Int = 11
)",
    makeCommand<ExplainMemory>};

} // namespace closure
