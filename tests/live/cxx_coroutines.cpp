// A coroutine handle shows its function and the variables that its frame keeps.
#include "support/debug.h"

#include <llvm/ADT/STLExtras.h>

using namespace live;

TEST_CASE("a coroutine handle follows its coroutine to the end", "[cxx][coroutines]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto program = debug(cxxProgram(toolchain, {"cxx/coroutines.cpp"}, {level}));

  for (const char *marker : {"suspended", "resumed once"}) {
    auto stop = program.runTo(marker);
    for (const char *name : {"typed", "erased"}) {
      Value handle = stop.show(name);
      CAPTURE(marker, handle.json);
      CHECK_THAT(handle.closure->function->name, mentions("countUp"));
      CHECK(handle.closure->function->source == stop.line("countUp"));
      CHECK(handle.closure->context->address == stop.printedAddress("frame"));
      // An optimiser may keep a variable under no name, or compute it again.
      for (auto [variable, value] :
           {std::pair<const char *, int64_t>{"step", 21}, {"total", stop.printedNumber("total")}})
        if (level == "-O0" || llvm::is_contained(handle.names(), variable))
          CHECK(handle[variable].value == value);
    }
    CHECK(stop.show("none").json["closure"].isNull());
  }

  // The frame's resume pointer is null by now.
  auto stop = program.runTo("finished");
  CHECK_THAT(stop.output("closure show typed"), mentions("countUp"));
}
