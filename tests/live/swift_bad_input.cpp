// Each failure names its cause, and LLDB carries on.
#include "support/debug.h"

#include "support/paths.h"

#include <llvm/ADT/StringExtras.h>

#include <cstdlib>

#include <unistd.h>

using namespace live;

namespace {

Stop atVariables() { return debug("swift/places.swift").runTo("variables"); }

std::string pathWithoutSwift() {
  std::vector<std::string> kept;
  for (llvm::StringRef folder : llvm::split(std::getenv("PATH"), ':'))
    if (!std::filesystem::exists(folder.str() + "/swiftc"))
      kept.push_back(folder.str());
  return llvm::join(kept, ":");
}

} // namespace

TEST_CASE("each command has help with an example", "[swift][help]") {
  Lldb lldb;
  for (std::string command : {"show", "memory", "type"}) {
    CHECK_THAT(lldb.output("help closure"), mentions(command));
    std::string help = lldb.output("help closure " + command);
    CHECK_THAT(help, mentions("example") && mentions("closure " + command));
    for (const char *option :
         {"--json", "--return", "--call", "--current", "--address", "--object"})
      CHECK_THAT(help, mentions(option));
  }
}

TEST_CASE("no target", "[swift][bad input]") {
  Lldb lldb;
  for (std::string command : {"show", "memory", "type"})
    CHECK_THAT(lldb.error("closure " + command + " fn"), mentions("error: ") && mentions("target"));
}

TEST_CASE("no process, a running process and a process that has ended", "[swift][bad input]") {
  auto program = debugAlone(swiftProgram("swift/waiting.swift"));
  CHECK_THAT(program.lldb().error("closure show wait"), mentions("process"));

  auto stop = program.runTo("before waiting");
  CHECK(stop.show("wait")["seconds"].value == 60);

  program.lldb().start("process continue");
  // LLDB's state changes only when its event thread has seen the program resume.
  auto isRunning = [&] {
    return llvm::StringRef(stop.output("process status")).contains("running");
  };
  for (int tries = 0; tries < 1000 && !isRunning(); ++tries)
    usleep(10'000);
  CHECK_THAT(stop.error("closure show wait"), mentions("running"));

  stop.move("process kill");
  CHECK_THAT(stop.error("closure show wait"), mentions("process"));
}

TEST_CASE("an unknown name", "[swift][bad input]") {
  auto stop = atVariables();
  CHECK_THAT(stop.error("closure show nowhere"), mentions("error: ") && mentions("nowhere"));
  CHECK(stop.show("local")["tag"].value == 8);
}

TEST_CASE("a value that is not a closure has no function type", "[swift][bad input]") {
  CHECK_THAT(atVariables().error("closure type number"), mentions("Int"));
}

TEST_CASE("malformed options", "[swift][bad input]") {
  auto stop = atVariables();
  CHECK_THAT(stop.error("closure show --nonsense"), mentions("--nonsense"));
  CHECK_THAT(stop.error("closure show --depth many local"), mentions("depth"));
  CHECK_THAT(stop.error("closure show --address"), mentions("address"));
  CHECK_THAT(stop.error("closure show --address banana"), mentions("banana"));
  CHECK_THAT(stop.error("closure show --object $nothing"), mentions("nothing"));
  CHECK_THAT(stop.error("closure memory"), mentions("error: "));
}

TEST_CASE("an unmapped or misaligned address", "[swift][bad input]") {
  auto stop = atVariables();
  uint64_t context = stop.show("local").closure->context->address;
  for (std::string option : {"--address ", "--object "}) {
    CHECK_THAT(stop.error("closure show " + option + "0x2000"), mentions("0x2000"));
    CHECK_THAT(stop.error("closure memory " + option + "0x2000"), mentions("0x2000"));
    CHECK_THAT(stop.error("closure show " + option + hex(context + 3)), mentions("align"));
  }
}

TEST_CASE("an address that holds something else", "[swift][bad input]") {
  auto stop = atVariables();
  std::string integers = hex(stop.show("local.tag").address);
  CHECK_THAT(stop.error("closure show --address " + integers), mentions("closure"));
  CHECK_THAT(stop.error("closure show --object " + integers), mentions("object"));
}

TEST_CASE("--call and --current where there is no closure", "[swift][bad input]") {
  auto stop = atVariables();
  CHECK_THAT(stop.error("closure show --call"), mentions("call"));
  CHECK_THAT(stop.error("closure show --current"), mentions("closure"));
}

TEST_CASE("a variable that is not yet initialised", "[swift][bad input]") {
  auto [marker, name] = GENERATE(table<std::string, std::string>(
      {{"variables", "neverUsed"}, {"before initialising", "late"}}));
  Reply reply = debug("swift/places.swift").runTo(marker).run("closure show " + name);
  CHECK_THAT(reply.output + reply.error, mentions("initiali"));
}

TEST_CASE("one unreadable capture does not hide the others", "[swift][bad input]") {
  auto stop = debug("swift/shapes.swift").runTo("all made");
  uint64_t secondSlot = stop.show("severalVars").closure->context->address + 24;
  stop.move("memory write --size 8 " + hex(secondSlot) + " 0x2000");
  Value fn = stop.show("severalVars");
  CHECK(fn["high"].value == 2);
  CHECK_FALSE(fn["low"].unavailable.empty());
  CHECK_FALSE(fn["low"].value.exists());
  CHECK(fn["ratio"].value == 0.5);
}

TEST_CASE("no Swift toolchain on PATH", "[swift][bad input]") {
  auto stop = debugAlone(swiftProgram("swift/shapes.swift"),
                         {{"PATH", pathWithoutSwift()}, {"LLDB_CLOSURE_SWIFT", ""}})
                  .runTo("all made");
  Reply reply = stop.run("closure show varAndLet");
  bool lldbHasItsOwn = mentions("swift").match(stop.output("version"));
  CHECK_THAT(reply.output + reply.error, mentions(lldbHasItsOwn ? "step: Int = 15" : "toolchain"));
}

TEST_CASE("a target that is not x86-64", "[swift][bad input]") {
  auto program = debugAlone(compile(
      "clang-19", {"c/empty.c"}, {"--target=aarch64-linux-gnu", "-nostdlib", "-fuse-ld=lld-19"}));
  CHECK_THAT(program.lldb().error("closure show fn"), mentions("x86-64"));
}
