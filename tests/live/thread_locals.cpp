// Paths of `closure why` that start at a thread-local variable.
#include "support/core_file.h"
#include "support/debug.h"
#include "support/heap.h"
#include "support/paths.h"

using namespace live;

namespace {

Program threadLocals(Toolchain toolchain, Arguments flags = {}) {
  flags.insert(flags.end(), {"-pthread", "-L.", "-lkept", "-Wl,-rpath,$ORIGIN"});
  Program program =
      cxxProgram(toolchain, {"cxx/thread_locals_library.cpp"}, {"-shared", "-fPIC"}, "libkept.so")
          .with(cxxProgram(toolchain, {"cxx/thread_locals.cpp"}, flags));
  program.executable = "program";
  return program;
}

void checkRoot(const Stop &stop, uint64_t object, const std::string &name, int thread) {
  Json paths = stop.json("why", "--object " + hex(object))["paths"];
  CAPTURE(name, thread, stop.output("closure why --object " + hex(object)));
  // LLDB 14 does not tell where a thread's own variables are.
  if (stop.output("register read --all").find("fs_base") == std::string::npos) {
    CHECK(paths.at(0)["guess"] == true);
    return;
  }
  REQUIRE(paths.elements().size() == 1);
  Json path = paths.at(0);
  CHECK(path["root"]["kind"] == "thread-local");
  CHECK(path["root"]["name"] == name);
  CHECK(path["root"]["place"] == "thread " + std::to_string(thread));
  CHECK_FALSE(path["guess"] == true);
}

void checkEachThread(const Stop &stop) {
  for (int thread : {1, 2})
    for (auto [field, name] :
         {std::pair("current", "pool::current"), {"last", "last"}, {"kept", "kept"}}) {
      Value hidden = stop.show("held[" + std::to_string(thread - 1) + "]." + field);
      checkRoot(stop, -hidden.value.integer(), name, thread);
    }
}

} // namespace

TEST_CASE("a thread-local variable is a root, in its own thread", "[heap][thread-locals]") {
  auto stop = debug(GENERATE(threadLocals(Toolchain::Gcc),
                             threadLocals(Toolchain::ClangWithLibcxx, {"-O2", "-gsplit-dwarf"})))
                  .runTo("filled");
  checkEachThread(stop);
}

TEST_CASE("a __thread variable is a root", "[heap][thread-locals]") {
  auto stop = debug(blocksProgram("blocks/thread_local.c")).runTo("installed");
  checkRoot(stop, stop.printedAddress("handler"), "handler", 1);
}

TEST_CASE("a core has its thread-local roots", "[heap][thread-locals][core]") {
  Program program = threadLocals(Toolchain::Gcc);
  auto debuggee = debugAlone(program);
  std::filesystem::path core = debuggee.lldb().folder() / "core";
  saveCore(program, "filled", core);
  Stop stop = debuggee.asItIs();
  stop.output("target create " + quote(build(program) / "program") + " --core " + quote(core));
  checkEachThread(stop);
}
