#include "commands/heap_command.h"
#include "heap/census.h"

namespace closure {
namespace {

class List final : public HeapCommand {
  void declare(Options &options) override {
    HeapCommand::declare(options);
    options.value("--at", "FILE:LINE", at,
                  "List the closures from this line, or of this name, one by one");
    options.flag("-A,--show-all-children", showsAll, "With --at, list them all");
  }

  std::string inspect(Session &session, Finder &finder) override {
    std::optional<heap::SourceLine> line =
        at ? std::optional(heap::SourceLine::parse(*at)) : std::nullopt;
    ProcessSpace space(session.debuggee());
    heap::Census census =
        heap::takeCensus(space, line, showsAll ? UINT64_MAX : finder.reader.limits.children);
    if (!line) {
      std::optional<std::vector<heap::Group>> &previous = session.previousCensus();
      if (previous)
        heap::compareWith(census, *previous);
      previous = census.groups;
    }
    if (census.instances)
      for (const heap::Listed &listed : *census.instances)
        remember(session, listed);
    return report(census);
  }

  std::optional<std::string> at;
  bool showsAll = false;
};

} // namespace

const CommandInfo listCommand{
    "list", "Count the live closures by source line, with the change since the previous list.",
    "closure list [-j] [--at FILE:LINE [-A]]",
    R"(  (lldb) closure list
      count   change     bytes  closure
       2000    +1000     64 kB  closure #1 in Socket.open() at Socket.swift:12
          1               24 B  closure #1 in main() at main.swift:40
)",
    makeCommand<List>};

} // namespace closure
