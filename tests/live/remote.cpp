// The commands through an lldb-server on the loopback address, which the test starts and stops.
#include "support/debug.h"
#include "support/heap.h"
#include "support/paths.h"

#include <llvm/ADT/StringRef.h>

using namespace live;
using namespace std::chrono_literals;

namespace {

class Remote {
public:
  explicit Remote(const Program &program)
      : markers(readMarkers(program)), folder(build(program)),
        server({findTool("lldb-server-19"), "gdbserver", "--pipe", "1", "127.0.0.1:0", "--",
                folder / program.executable},
               folder) {
    // The server writes the port that it was given, and then a null character.
    Deadline deadline = after(60s);
    while (server.output.find('\0') == std::string::npos)
      REQUIRE(server.read(deadline) == Child::Progress::Read);
    lldb.output("target create " + quote(folder / program.executable));
    lldb.output("gdb-remote 127.0.0.1:" + std::to_string(std::stoi(server.output)));
  }

  void runTo(const std::string &marker) {
    SourceLine place = markers.at(marker).place;
    lldb.output("breakpoint set --file " + quote(place.file) + " --line " +
                std::to_string(place.line));
    lldb.output("process continue");
  }

  Json json(const std::string &command) {
    return Json::parse(lldb.output("closure " + command + " --json"));
  }

  std::map<std::string, Marker> markers;
  std::filesystem::path folder;
  Child server;
  Lldb lldb;
};

} // namespace

TEST_CASE("a second look at a small remote closure takes at most five reads", "[remote]") {
  Remote remote(swiftProgram("swift/builds.swift"));
  remote.runTo("holding an argument");
  auto readsOfShow = [&](const char *name) {
    std::filesystem::path log = remote.lldb.folder() / name;
    remote.lldb.output("log enable --file " + quote(log) + " gdb-remote packets");
    Value callback(remote.json("show callback")["values"].at(0));
    remote.lldb.output("log disable gdb-remote");
    CHECK(callback["attempts"].value == 2);
    CHECK(callback["session"]["user"].value == "ada");
    std::string text = readFile(log);
    llvm::StringRef packets = text;
    return packets.count("send packet: $x") + packets.count("send packet: $m");
  };
  CHECK(readsOfShow("first") > 0);
  CHECK(readsOfShow("second") <= 5);
}

TEST_CASE("the heap of a remote process", "[remote][heap]") {
  Remote remote(swiftProgram("swift/cycles.swift"));
  remote.runTo("leaked");
  Json cycles = remote.json("cycles");
  CHECK(cycles["coverage"]["complete"] == true);
  CHECK(cycleVia(cycles, "onData socket")["count"] == 100);
  CHECK(remote.json("check")["findings"].elements().empty());
}
