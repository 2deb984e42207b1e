// A core that is cut short, or whose files are missing or wrong, never passes for a whole one.
#include "support/core_file.h"
#include "support/debug.h"
#include "support/heap.h"
#include "support/paths.h"

#include <elf.h>

#include <fstream>
#include <span>

using namespace live;
namespace fs = std::filesystem;

namespace {

Program leaks() { return cxxProgram(Toolchain::Gcc, {"cxx/leaks.cpp"}); }

Program library(Toolchain toolchain) {
  return cxxProgram(toolchain, {"cxx/library.cpp"}, {"-shared", "-fPIC", "-g"}, "library.so");
}

Program loader() {
  return cxxProgram(Toolchain::Gcc, {"cxx/loader.cpp"}).with(library(Toolchain::Gcc));
}

/// GDB writes the threads at the end of a core. The kernel writes them in front of the memory.
std::string inKernelsOrder(std::string core) {
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(core.data());
  std::span segments(reinterpret_cast<Elf64_Phdr *>(&core[header->e_phoff]), header->e_phnum);
  REQUIRE(segments[0].p_type == PT_NOTE);
  size_t start = header->e_phoff + segments.size_bytes();
  std::string contents;
  for (Elf64_Phdr &segment : segments)
    contents +=
        core.substr(std::exchange(segment.p_offset, start + contents.size()), segment.p_filesz);
  return core.substr(0, start) + contents;
}

class Core {
public:
  Core(const Program &program, const std::string &marker)
      : debuggee(debugAlone(program)), stop(debuggee.asItIs()), folder(debuggee.lldb().folder()),
        path(folder / "core"), executable(folder / program.executable) {
    stop.output("target delete 0");
    for (const fs::path &file : fs::directory_iterator(build(program)))
      if (file.extension() == ".so" || file.filename() == program.executable)
        fs::copy(file, folder);
    saveCore(program, marker, path);
  }

  void load() const {
    stop.output("target create " + quote(executable) + " --core " + quote(path));
  }

  void cutInHalf(const std::string &bytes) const {
    std::ofstream(path) << bytes.substr(0, bytes.size() / 2);
  }

  void checkGap(const std::string &cause) const {
    for (const char *command : {"list", "cycles", "check"}) {
      CAPTURE(command);
      Json coverage = stop.json(command, "")["coverage"];
      CHECK(coverage["complete"] == false);
      CHECK_THAT(coverage["gaps"].at(0).text(), mentions(cause));
    }
  }

  Debuggee debuggee;
  Stop stop;
  fs::path folder;
  fs::path path;
  fs::path executable;
};

} // namespace

TEST_CASE("a core that was cut short gives what it has, and says so", "[core]") {
  Core core(leaks(), "leaked");
  core.cutInHalf(inKernelsOrder(readFile(core.path)));
  core.load();
  CHECK_THAT(core.stop.error("closure show add"), mentions("cut short"));
  core.checkGap("cut short");
  CHECK(cycleVia(core.stop.json("cycles", ""), "onData self")["count"] == 100);
}

TEST_CASE("a core that has lost its threads is refused", "[core]") {
  Core core(leaks(), "leaked");
  core.cutInHalf(readFile(core.path));
  core.load();
  for (const char *command : {"closure show add", "closure list"})
    CHECK_THAT(core.stop.error(command), mentions("cut short"));
}

TEST_CASE("a core with another program's executable gives no answer", "[core]") {
  Core core(leaks(), "leaked");
  core.executable = build(cxxProgram(Toolchain::Gcc, {"cxx/lambdas.cpp"})) / "program";
  core.load();
  CHECK_THAT(core.stop.error("closure show"), mentions("not the file that the process loaded"));
  core.checkGap("not the file that the process loaded");
}

TEST_CASE("the constants that a core leaves out come from their file", "[core]") {
  Core core(loader(), "after loading");
  core.load();
  CHECK(core.stop.show("loaded.greeting.text").value == "hello");
}

TEST_CASE("a core whose library is missing or is another build", "[core]") {
  Core core(loader(), "after loading");
  bool isMissing = GENERATE(true, false);
  CAPTURE(isMissing);
  fs::remove(core.folder / "library.so");
  if (!isMissing)
    fs::copy(build(library(Toolchain::Clang)) / "library.so", core.folder);
  core.load();

  std::string cause = isMissing ? "library.so, which is missing" : "library.so is not the file";
  CHECK(core.stop.show("early")["factor"].value == 2);
  CHECK_THAT(core.stop.error("closure show loaded"), mentions(cause));
  core.checkGap(cause);
}
