// An answer is about the process as it is now, and comes only from the files that it loaded.
#include "support/debug.h"
#include "support/paths.h"

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

using namespace live;
namespace fs = std::filesystem;

namespace {

const std::string marker = "holding an argument";

Program handler() { return swiftProgram("swift/builds.swift"); }

/// The fixture under a name that a test may overwrite, stopped in the function that has `callback`.
class Copy {
public:
  Copy() { fs::copy_file(build(handler()) / "program", path); }

  void start() {
    lldb.output("target create " + quote(path));
    lldb.output("breakpoint set --name getppid");
    lldb.output("process launch --stdout /dev/null");
    lldb.output("frame select 2");
  }

  Lldb lldb;
  const fs::path path = lldb.folder() / "program";
};

int processIdOf(const Stop &stop) {
  std::string status = stop.output("process status");
  return std::stoi(status.substr(status.find(' ')));
}

} // namespace

TEST_CASE("looking changes neither memory nor registers", "[state]") {
  auto debuggee = debugAlone(swiftProgram("swift/cycles.swift"));
  auto stop = debuggee.runTo("one is in use");
  std::string folder = "/proc/" + std::to_string(processIdOf(stop));
  auto writableMemory = [&] {
    std::ifstream maps(folder + "/maps");
    std::ifstream memory(folder + "/mem");
    std::string bytes;
    for (std::string line; std::getline(maps, line);)
      if (line.find(" rw-p ") != std::string::npos) {
        uint64_t begin = std::stoull(line, nullptr, 16);
        std::string part(std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - begin, '\0');
        memory.seekg(begin).read(part.data(), part.size());
        bytes += part;
      }
    REQUIRE(memory.good());
    return bytes;
  };
  std::string registers = stop.output("register read --all");
  std::string memory = writableMemory();
  REQUIRE_FALSE(memory.empty());

  std::string object =
      "--object " + stop.json("cycles", "")["cycles"].at(0)["edges"].at(0)["from"].text();
  for (const char *command : {"list", "cycles", "check", "graph --output cycles.dot"})
    stop.output(std::string("closure ") + command);
  for (const char *command : {"show ", "memory ", "why ", "graph --output held.dot "})
    stop.output(std::string("closure ") + command + object);

  CHECK(stop.output("register read --all") == registers);
  CHECK((writableMemory() == memory));
}

TEST_CASE("a write to memory shows in the next answer", "[state]") {
  auto stop = debug(handler()).runTo(marker);
  Value retries = stop.show("callback.retries");
  REQUIRE(retries.value == 5);
  stop.move("memory write --size 8 " + retries.json["address"].text() + " 0x2a");
  CHECK(stop.show("callback.retries").value == 42);
}

TEST_CASE("a second load of the plugin leaves the commands working", "[state]") {
  auto stop = debugAlone(handler()).runTo(marker);
  stop.run("plugin load " + quote(pluginPath()));
  CHECK(stop.show("callback.retries").value == 5);
}

TEST_CASE("two targets each have their own answers", "[state]") {
  auto stop = debugAlone(handler()).runTo(marker);
  stop.move("memory write --size 8 " + stop.show("callback.retries").json["address"].text() + " 9");
  stop.move("target create " + quote(build(handler()) / "program"));
  stop.move("breakpoint set --name getppid");
  stop.move("process launch --stdout /dev/null");
  stop.move("frame select 2");
  CHECK(stop.show("callback.retries").value == 5);
  stop.move("target select 0");
  CHECK(stop.show("callback.retries").value == 9);
  stop.move("target delete 1");
  CHECK(stop.show("callback.retries").value == 9);
}

TEST_CASE("a relaunch forgets the last process, and takes up a rebuilt file", "[state]") {
  Copy copy;
  copy.start();
  CHECK_THAT(copy.lldb.output("closure show callback"), mentions("retries: Int = 5"));
  copy.lldb.output("closure list");
  REQUIRE_THAT(copy.lldb.output("closure list"), mentions("change"));

  copy.lldb.output("process kill");
  fs::remove(copy.path);
  fs::copy_file(build(cxxProgram(Toolchain::Gcc, {"cxx/builds.cpp"})) / "program", copy.path);
  copy.lldb.output("process launch --stdout /dev/null");
  CHECK_THAT(copy.lldb.output("closure show handler"), mentions("retries: int = 5"));
  CHECK_THAT(copy.lldb.output("closure list"), !mentions("change") && !mentions(".swift"));
}

TEST_CASE("nothing is remembered across an exec, even of the same file", "[state]") {
  auto debuggee = debugAlone(swiftProgram("swift/restart.swift"));
  debuggee.lldb().output("settings set target.process.stop-on-exec false");
  auto before = debuggee.runTo("before exec");
  CHECK(before.show("callback.crate.content").value == 7);
  before.output("closure list");
  auto after = debuggee.runTo("after exec");
  CHECK(after.show("callback.crate.content").value == 2.5);
  CHECK_THAT(after.output("closure list"), !mentions("change"));
}

TEST_CASE("a library that was unloaded does not speak for the one in its place", "[state]") {
  auto library = [](const std::string &name, const std::string &number) {
    return cxxProgram(Toolchain::Clang, {"cxx/reloaded.cpp"},
                      {"-shared", "-fPIC", "-DCAPTURE=" + name, "-DNUMBER=" + number},
                      name + ".so");
  };
  auto debuggee = debug(cxxProgram(Toolchain::Clang, {"cxx/reloader.cpp"})
                            .with(library("first", "1"))
                            .with(library("second", "2")));
  CHECK(debuggee.runTo("first loaded").show("callback")["first"].value == 1);
  if (GENERATE(true, false))
    CHECK_THAT(debuggee.runTo("unloaded").run("closure show callback").output, !mentions("first"));
  CHECK(debuggee.runTo("second loaded").show("callback")["second"].value == 2);
}

TEST_CASE("a process that is killed during a scan gives the whole answer or none", "[state]") {
  auto debuggee = debugAlone(cxxProgram(Toolchain::Gcc, {"cxx/leaks.cpp"}));
  // Which part of the scan the signal meets does not matter to the outcome.
  for (int tenths : {0, 3, 6, 9}) {
    auto stop = debuggee.runTo("leaked");
    auto start = std::chrono::steady_clock::now();
    std::string whole = stop.output("closure cycles");
    auto delay = (std::chrono::steady_clock::now() - start) * tenths / 30;
    std::jthread killer([delay, id = processIdOf(stop)] {
      std::this_thread::sleep_for(delay);
      kill(id, SIGKILL);
    });
    Reply reply = stop.run("closure cycles");
    if (reply.succeeded)
      CHECK(reply.output == whole);
    else
      CHECK_THAT(reply.error, mentions("process ended") || mentions("no process"));
    killer.join();
    stop.move("version");
  }
}

TEST_CASE("a program rebuilt since its launch gives no answer from the new file", "[state]") {
  Copy copy;
  copy.start();
  fs::remove(copy.path);
  fs::copy_file(build(swiftProgram("swift/shapes.swift")) / "program", copy.path);
  // Where a summary was printed at the stop, the plugin still has the original file open.
  Reply reply = copy.lldb.run("closure show callback");
  if (reply.succeeded)
    CHECK_THAT(reply.output, mentions("builds.swift") && mentions("retries: Int = 5"));
  else
    CHECK_THAT(reply.error, mentions("rebuilt or replaced"));
}

TEST_CASE("corrupt debug info gives an answer or a message", "[state][damage]") {
  std::string section = GENERATE(".debug_info", ".debug_line");
  Copy copy;
  fs::path bytes = copy.lldb.folder() / "section";
  runTool({"objcopy", "--dump-section", section + "=section", "program"}, copy.lldb.folder());
  std::string content = readFile(bytes);
  std::mt19937 random(1);
  for (int count = 0; count < 20; ++count)
    content[random() % content.size()] = static_cast<char>(random());
  std::ofstream(bytes) << content;
  runTool({"objcopy", "--update-section", section + "=section", "program"}, copy.lldb.folder());

  copy.start();
  for (const char *command : {"show callback", "show", "memory callback", "list", "cycles"}) {
    Reply reply = copy.lldb.run(std::string("closure ") + command);
    CAPTURE(section, command);
    CHECK_FALSE((reply.succeeded ? reply.output : reply.error).empty());
  }
}
