#include "commands/commands.h"
#include "core/text.h"
#include "host/python.h"
#include "swift/demangler.h"
#include "swift/toolchain.h"

namespace closure {
namespace {

std::string demanglerStatus() {
  try {
    std::string path = swift::findDemangler(lldbFolder());
    swift::Demangler provesThatItLoads(path);
    return path;
  } catch (const Error &error) {
    return std::string("none: ") + error.what();
  }
}

/// Empty if Python works.
std::string pythonFault(lldb::SBDebugger &debugger) {
  try {
    requirePython(debugger);
    return "";
  } catch (const Error &error) {
    return std::string("none, so captures show in summaries but do not expand: ") + error.what();
  }
}

class Setup final : public Command {
  void declare(Options &options) override {
    options.value("--import", "FOLDER", package,
                  "Import the lldb_closure package from FOLDER, if Python works");
  }

  std::string run(const Invocation &invocation) override {
    lldb::SBDebugger debugger = invocation.debugger;
    std::string fault = pythonFault(debugger);
    if (!package)
      return "Python: " + (fault.empty() ? "works" : fault) +
             "\nSwift demangler: " + printable(demanglerStatus());
    if (fault.empty())
      importPython(debugger, *package);
    return "";
  }

  std::optional<std::string> package;
};

} // namespace

const CommandInfo setupCommand{"setup", "Say whether this LLDB has Python and Swift's demangler.",
                               "closure setup [--import FOLDER]",
                               R"(  (lldb) closure setup
  Python: works
  Swift demangler: /usr/lib/libswiftDemangle.so
)",
                               makeCommand<Setup>};

} // namespace closure
