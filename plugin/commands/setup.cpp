#include "commands/commands.h"
#include "core/text.h"
#include "host/python.h"
#include "swift/demangler.h"
#include "swift/toolchain.h"

#include <lldb/API/SBBreakpoint.h>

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

/// LLDB plants breakpoints of its own, as in the dynamic loader. Were it to die while attached,
/// they would stay, and end the process when next reached. They count down from -1, with gaps.
void disableInternalBreakpoints(lldb::SBTarget target) {
  constexpr int lastNumber = -1024;
  for (int number = -1; number >= lastNumber; --number)
    target.FindBreakpointByID(number).SetEnabled(false);
}

class Setup final : public Command {
  void declare(Options &options) override {
    options.value("--import", "FOLDER", package,
                  "Import the lldb_closure package from FOLDER, if Python works");
    options.flag("--disarm", disarms,
                 "Disable LLDB's own breakpoints, for a session that only looks and detaches");
  }

  std::string run(const Invocation &invocation) override {
    if (disarms) {
      disableInternalBreakpoints(invocation.target);
      return "";
    }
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
  bool disarms = false;
};

} // namespace

const CommandInfo setupCommand{"setup", "Say whether this LLDB has Python and Swift's demangler.",
                               "closure setup [--import FOLDER | --disarm]",
                               R"(  (lldb) closure setup
  Python: works
  Swift demangler: /usr/lib/libswiftDemangle.so
)",
                               makeCommand<Setup>};

} // namespace closure
