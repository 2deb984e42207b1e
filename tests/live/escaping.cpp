// The debuggee's strings reach the terminal, JSON and DOT as escaped text.
#include "support/debug.h"
#include "support/paths.h"

#include <llvm/ADT/StringRef.h>

using namespace live;

namespace {

void checkHarmless(const std::string &text) {
  CAPTURE(text);
  CHECK(llvm::json::isUTF8(text));
  // Escape, bell, return, delete, the one-character escape, and a change of writing direction.
  for (const char *control : {"\x1b", "\a", "\r", "\x7f", "\u009b", "\xe2\x80\xae"})
    CHECK_FALSE(llvm::StringRef(text).contains(control));
}

void checkEveryOutput(const Debuggee &debuggee, const std::string &name) {
  Stop stop = debuggee.asItIs();
  for (const std::string &command :
       {"show " + name, "memory " + name, "why " + name, std::string("cycles")}) {
    CAPTURE(command);
    checkHarmless(stop.output("closure " + command));
    checkHarmless(stop.output("closure " + command + " --json"));
    stop.json(command, "");
  }
  CHECK_THAT(stop.output("closure show " + name), mentions("[2J"));

  std::filesystem::path folder = debuggee.lldb().folder();
  for (const std::string &subject : {name, std::string()}) {
    stop.output("closure graph " + subject + " --output " + quote(folder / "picture.dot"));
    checkHarmless(readFile(folder / "picture.dot"));
    runTool({"dot", "-Tsvg", "picture.dot"}, folder);
  }
}

} // namespace

TEST_CASE("control characters and invalid UTF-8 in C++ strings", "[cxx][escaping]") {
  auto debuggee = debug(cxxProgram(Toolchain::Gcc, {"cxx/hostile.cpp"}));
  auto stop = debuggee.runTo("all made");
  checkEveryOutput(debuggee, "callback");
  checkHarmless(stop.output("frame variable callback"));
  checkHarmless(stop.error("closure show callback.router.routes[absent]"));
  CHECK(stop.show("callback.text").value ==
        "<\x1b[2J\a\r\n\"\\\x7f\xc2\x9b\xe2\x80\xae\ufffd\ufffd>");
}

TEST_CASE("control characters and invalid UTF-8 in a Swift string", "[swift][escaping]") {
  auto debuggee = debug("swift/builds.swift");
  auto stop = debuggee.runTo("holding an argument");
  // A small string: up to 15 bytes of text, then its length and flags.
  stop.move("memory write " + hex(stop.show("callback.session.user").address) +
            " 1b 5b 32 4a 07 0d 22 5c 7f c2 9b e2 80 ae ff af");
  checkEveryOutput(debuggee, "callback");
}
