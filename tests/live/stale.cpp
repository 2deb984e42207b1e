// An answer is about the process as it is now, and comes only from the files that it loaded.
#include "support/debug.h"
#include "support/paths.h"

#include <fstream>
#include <random>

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

} // namespace

TEST_CASE("looking changes neither memory nor registers", "[state]") {
  auto debuggee = debugAlone(swiftProgram("swift/cycles.swift"));
  auto stop = debuggee.runTo("one is in use");
  std::string process = stop.output("process status");
  std::string folder = "/proc/" + std::to_string(std::stoi(process.substr(process.find(' '))));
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
