// The commands through an lldb-server on the loopback address, which the test starts and stops.
#include "support/debug.h"
#include "support/heap.h"
#include "support/paths.h"

#include <llvm/ADT/StringRef.h>

using namespace live;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

struct Server {
  explicit Server(const fs::path &executable, const fs::path &folder = ".")
      : child({findTool("lldb-server-19"), "gdbserver", "--pipe", "1", "127.0.0.1:0", "--",
               executable},
              folder) {
    // The server writes the port that it was given, and then a null character.
    Deadline deadline = after(60s);
    while (child.output.find('\0') == std::string::npos)
      REQUIRE(child.read(deadline) == Child::Progress::Read);
    connection = "gdb-remote 127.0.0.1:" + std::to_string(std::stoi(child.output));
  }

  Child child;
  /// The command that connects to it.
  std::string connection;
};

class Remote {
public:
  explicit Remote(const Program &program)
      : server(build(program) / program.executable), debuggee(debugAlone(program)),
        stop(debuggee.asItIs()) {
    stop.output(server.connection);
  }

  void runTo(const std::string &marker) const {
    SourceLine place = stop.line(marker);
    runToBreakpoint("--file " + quote(place.file) + " --line " + std::to_string(place.line));
  }

  void runToBreakpoint(const std::string &options) const {
    stop.output("breakpoint set " + options);
    stop.output("process continue");
    stop.output("breakpoint delete --force");
  }

  /// The packets that read memory while `work` runs.
  size_t readsDuring(llvm::function_ref<void()> work) const {
    fs::path log = debuggee.lldb().folder() / "packets";
    fs::remove(log);
    stop.output("log enable --file " + quote(log) + " gdb-remote packets");
    work();
    stop.output("log disable gdb-remote");
    std::string text = readFile(log);
    llvm::StringRef packets = text;
    return packets.count("send packet: $x") + packets.count("send packet: $m");
  }

  Server server;
  Debuggee debuggee;
  Stop stop;
};

} // namespace

TEST_CASE("a warm look at a small remote closure takes at most five reads", "[remote]") {
  std::string language = GENERATE("swift", "libstdc++", "libc++");
  CAPTURE(language);
  bool isSwift = language == "swift";
  Toolchain toolchain = language == "libc++" ? Toolchain::ClangWithLibcxx : Toolchain::Gcc;
  Remote remote(isSwift ? swiftProgram("swift/builds.swift")
                        : cxxProgram(toolchain, {"cxx/builds.cpp"}));
  if (isSwift)
    remote.runTo("holding an argument");
  else
    remote.runToBreakpoint("--name getppid");
  auto show = [&] {
    Value callback = remote.stop.show(isSwift ? "callback" : "handler");
    CHECK(callback["attempts"].value == 2);
    CHECK(callback["session"]["user"].value == "ada");
  };
  CHECK(remote.readsDuring(show) > 0);
  CHECK(remote.readsDuring(show) <= 5);
  // A step empties LLDB's own cache of memory.
  remote.stop.output("thread step-inst-over");
  CHECK(remote.readsDuring(show) <= 5);
}

TEST_CASE("the heap of a remote process", "[remote][heap]") {
  Remote remote(swiftProgram("swift/cycles.swift"));
  const Stop &stop = remote.stop;
  remote.runTo("leaked");
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["coverage"]["complete"] == true);
  Json cycle = cycleVia(cycles, "onData socket");
  CHECK(cycle["count"] == 100);
  CHECK(stop.json("why", "--object " + cycle["edges"].at(0)["from"].text())["leaked"] == true);
  Stop local = debugAlone(swiftProgram("swift/cycles.swift")).runTo("leaked");
  CHECK(stop.output("closure list") == local.output("closure list"));
  CHECK(stop.json("check", "")["findings"].elements().empty());
  CHECK(stop.json("report", "")["cycles"]["coverage"]["complete"] == true);
  fs::path picture = remote.debuggee.lldb().folder() / "cycles.dot";
  stop.output("closure graph --output " + quote(picture));
  CHECK_THAT(readFile(picture), mentions("[weak socket]"));
}

TEST_CASE("a remote closure is explained, stepped into, watched and stopped in", "[remote]") {
  Remote remote(swiftProgram("swift/builds.swift"));
  const Stop &stop = remote.stop;
  remote.runTo("holding an argument");
  Value callback = stop.show("callback");
  CHECK(stop.type("callback")["parameters"].elements().empty());
  CHECK(stop.memory("callback")["words"].at(1)["raw"].address() ==
        callback.closure->context->address);

  stop.output("thread step-over");
  stop.output("thread step-over");
  stop.output("closure watch callback.attempts");
  stop.output("closure step");
  CHECK(stop.show("--current").closure->function->source == stop.line("handler"));

  CHECK_THAT(stop.output("process continue"), mentions("new: 7"));
  stop.output("watchpoint delete --force");

  stop.output("closure break --instance --address " + hex(callback.address));
  CHECK_THAT(stop.output("process continue"), mentions("stop reason = breakpoint"));
  CHECK(stop.show("--current")["attempts"].value == 7);
}

TEST_CASE("a library that only the remote has is named, and makes a scan incomplete", "[remote]") {
  // The process finds it in its own folder, which is not LLDB's.
  Program library =
      cxxProgram(Toolchain::Gcc, {"cxx/library.cpp"}, {"-shared", "-fPIC", "-g"}, "library.so");
  Program loader = cxxProgram(Toolchain::Gcc, {"cxx/loader.cpp"});
  auto debuggee = debugAlone(loader);
  fs::path folder = debuggee.lldb().folder() / "remote";
  fs::create_directory(folder);
  fs::copy(build(library) / "library.so", folder);
  Server server(build(loader) / "program", folder);

  Stop stop = debuggee.asItIs();
  stop.output(server.connection);
  for (const char *marker : {"before loading", "after loading"}) {
    stop.output("breakpoint set --file loader.cpp --line " +
                std::to_string(stop.line(marker).line));
    stop.output("process continue");
    CHECK(stop.show("early.factor").value == 2);
  }
  fs::remove_all(folder);
  CHECK_THAT(stop.error("closure show loaded"), mentions("library.so, which is missing"));
  CHECK_THAT(stop.output("closure cycles"), mentions("Incomplete") && mentions("library.so"));
}

TEST_CASE("a missing library is forgotten when it is unloaded", "[remote]") {
  Program library = cxxProgram(Toolchain::Gcc, {"cxx/reloaded.cpp"},
                               {"-shared", "-fPIC", "-DCAPTURE=one", "-DNUMBER=1"}, "library.so");
  Program loader = cxxProgram(Toolchain::Gcc, {"cxx/reloader.cpp"});
  auto debuggee = debugAlone(loader);
  fs::path folder = debuggee.lldb().folder() / "remote";
  fs::create_directory(folder);
  for (const char *name : {"first.so", "second.so"})
    fs::copy(build(library) / "library.so", folder / name);
  Server server(build(loader) / "program", folder);

  Stop stop = debuggee.asItIs();
  stop.output(server.connection);
  auto listAt = [&](const std::string &marker) {
    stop.output("breakpoint set --file reloader.cpp --line " +
                std::to_string(stop.line(marker).line));
    stop.output("process continue");
    return stop.output("closure list");
  };
  std::string first = listAt("first loaded");
  // LLDB 14 finds the files, so none is missing.
  if (debuggee.lldb().run("image list first.so").succeeded) {
    CHECK_THAT(first, mentions("reloaded.cpp") && !mentions("Incomplete"));
    return;
  }
  CHECK_THAT(first, mentions("first.so"));
  if (GENERATE(false, true))
    CHECK_THAT(listAt("unloaded"), !mentions("first.so"));
  CHECK_THAT(listAt("second loaded"), mentions("second.so") && !mentions("first.so"));
}

TEST_CASE("a local file at a remote program's path gives no answer", "[remote]") {
  Program other = cxxProgram(Toolchain::Clang, {"cxx/builds.cpp"});
  auto debuggee = debugAlone(other);
  fs::path path = debuggee.lldb().folder() / "program";
  fs::copy(build(cxxProgram(Toolchain::Gcc, {"cxx/builds.cpp"})) / "program", path);
  Server server(path);
  fs::remove(path);
  fs::copy(build(other) / "program", path);

  Stop stop = debuggee.asItIs();
  stop.output(server.connection);
  CHECK_THAT(stop.output("closure list"), mentions("not the file that the process loaded"));
}
